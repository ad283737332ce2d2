#pragma once

// A user's operation is described by the name of its kernel, which every kind of image keeps:
// kp1_elementwise__float32_float32__float32 takes two floats and gives one.

#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/scalar.hpp"

namespace kp::arrays {

/// Its digit is the version of the structs in kernels/plan.hpp.
inline constexpr std::string_view custom_kernel_prefix = "kp1_";

/// Leaves room in a plan for the position of an element, or for a fold's carries.
inline constexpr std::size_t most_custom_operands = 14;

struct CustomSignature {
  std::string kind;  ///< "elementwise", "reduction" or "scan".
  std::vector<ScalarType> inputs;
  std::vector<ScalarType> outputs;

  std::string kernel_name() const;
};

/// What expressions see, for elements of `type`.
inline ScalarType expression_type(ScalarType type) {
  return type == ScalarType::float16 ? ScalarType::float32 : type;
}

/// The kernels' headers as one text, which the build generates.
extern const std::string_view custom_prelude;

}  // namespace kp::arrays
