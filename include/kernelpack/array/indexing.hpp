#pragma once

// Choosing elements. Negative indices count from the end. `take` and `put` wait for their indices
// to be checked, and throw if one is out of range.

#include <optional>

#include "kernelpack/array/array.hpp"

namespace kp {

/// `a` where `condition` is not zero, and otherwise `b`.
Array where(const Array& condition, const Operand& a, const Operand& b);

/// The elements at `indices` along `axis`; by default, of the flattened array.
Array take(const Array& x, const Array& indices, std::optional<int> axis = std::nullopt);

/// Sets the elements at `indices` of the flattened `x`. `values` repeat if they are too few.
/// Of several values for one index, the last is kept.
void put(const Array& x, const Array& indices, const Operand& values);

}  // namespace kp
