#pragma once

// What kernelpack's own compilers note in the `attributes` of images and kernels. These are stored
// in packs, so they never change.

#include <map>
#include <span>
#include <string>

#include "kernelpack/image.hpp"

namespace kp {
namespace attribute {

/// Of an image. A kernel's symbol follows, and the value says why that kernel was left out.
inline constexpr std::string_view refused_kernel = "cpu.refused ";
/// Of a kernel for the CPU: its `__launch_bounds__`, and its `__block_size__` as "x,y,z". A GPU's
/// code holds these itself.
inline constexpr const char* most_threads = "cpu.most_threads";
inline constexpr const char* block_size = "cpu.block_size";

/// Of an image that was linked from several inputs with kernels. A symbol follows, and the value
/// names the inputs that had it, a line each. Kernels have it, and variables that share a name.
inline constexpr std::string_view linked_from = "link.inputs ";
/// Of an image that several modules were linked into. They load it once, and share its variables.
inline constexpr const char* shared_program = "link.program";
/// Of a linked image: a `static` kernel or variable that two inputs had under one symbol.
inline constexpr const char* static_twin = "link.twin";

/// Of an image of Warp's kernels: the JSON by which `wp.launch` finds them.
/// docs/warp-applications.md describes it.
inline constexpr const char* warp_index = "warp.index";
/// Of an image that `record` built. Its module may be renamed to make room for another.
inline constexpr const char* recorded = "recorded";

}  // namespace attribute

/// Notes which of `inputs` had each kernel of `image`, and each variable that its name does not
/// tell apart. Only their names, kernels and variables are read.
void note_origins(Image& image, std::span<const std::pair<std::string, const Image*>> inputs);

/// The symbols of the kernels that an image was built without, each with the reason.
std::map<std::string, std::string> refused_kernels(const Image& image);

}  // namespace kp
