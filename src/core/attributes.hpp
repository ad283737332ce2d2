#pragma once

// What kernelpack's own compilers note in the `attributes` of images and kernels. These are stored
// in packs, so they never change.

#include <map>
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

/// Of a kernel, if several inputs of a link had kernels: those that had this one, a line each.
inline constexpr const char* linked_from = "link.inputs";
/// Of an image that several modules were linked into. They load it once, and share its variables.
inline constexpr const char* shared_program = "link.program";

}  // namespace attribute

/// The symbols of the kernels that an image was built without, each with the reason.
inline std::map<std::string, std::string> refused_kernels(const Image& image) {
  std::map<std::string, std::string> refused;
  for (const auto& [key, reason] : image.attributes) {
    if (key.starts_with(attribute::refused_kernel)) {
      refused[key.substr(attribute::refused_kernel.size())] = reason;
    }
  }
  return refused;
}

}  // namespace kp
