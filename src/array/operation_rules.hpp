#pragma once

// What each elementwise operation takes and gives, as in NumPy.

#include <string_view>

#include "array/types.hpp"
#include "kernelpack/array/operations.hpp"

namespace kp::arrays {

struct OperationRule {
  enum class Result { same, boolean, real_part, int32 };

  std::string_view name;
  /// Operands of a lower kind are promoted to this one, and those above `highest` are refused.
  Kind lowest = Kind::boolean;
  Kind highest = Kind::complex;
  Result result = Result::same;
  /// It has no meaning for truth values, and NumPy does not promote them.
  bool refuses_bool = false;

  ScalarType result_for(ScalarType input) const;
};

/// These throw for a value that is no enumerator.
const OperationRule& rule_of(UnaryOperation operation);
const OperationRule& rule_of(BinaryOperation operation);

}  // namespace kp::arrays
