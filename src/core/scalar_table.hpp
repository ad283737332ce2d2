#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "kernelpack/scalar.hpp"

namespace kp {

enum class ScalarClass { none, boolean, signed_integer, unsigned_integer, real, complex };

struct ScalarTraits {
  ScalarType type;
  ScalarClass number_class;
  std::size_t size;
  std::string_view name;
  std::string_view cuda_name;
  std::string_view npy_code;  ///< In a .npy header, without the byte order.
};

std::span<const ScalarTraits> scalar_table();
const ScalarTraits& traits_of(ScalarType type);

}  // namespace kp
