#pragma once

// The one language that NVRTC, nvcc and Clang are all made to compile. It is nvcc's on Linux, with
// relaxed constexpr and extended lambdas, and kernels may call functions that have no annotation.
//
// nvcc includes the C library's headers unasked, and sources count on that. NVRTC and Clang do not,
// so they are given the names below. Sources that were written for NVRTC sometimes use those names
// for things of their own, or count on its `int64_t` being `long long`. nvcc refuses such a source,
// so it has no other meaning, and is compiled again in the bare dialect.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/image.hpp"

namespace kp {

enum class Dialect { nvcc, bare };

/// Definitions of the macros of <math.h> and of <limits.h>.
extern const std::string_view math_macros;
extern const std::string_view limits_macros;

/// What precedes a source in nvcc's dialect: those macros, `uint` and their like.
std::string implicit_names();

/// Whether that text defines the macro.
bool is_implicit_macro(std::string_view name);

/// Whether a kernel or variable, by its qualified name, is one of those that CCCL and CUDA's other
/// libraries have for themselves.
bool belongs_to_library(std::string_view name);

/// A template for kernels, and the source that defines it or includes its definition.
struct KernelTemplate {
  std::string name;  ///< Without its scope.
  std::string source;
};

/// A sentence for each source, which names its templates that have no instance in `image`.
std::vector<std::string> describe_unused_templates(std::span<const KernelTemplate> templates,
                                                   const Image& image);

}  // namespace kp
