#pragma once

// Gives an elementwise operation to a packed kernel, where there is one for it.

#include <string>
#include <string_view>

#include "array/walk.hpp"
#include "kernelpack/array/operations.hpp"

namespace kp::arrays {

/// A kernel's instance for `type`, from the module for its `arity`: "unary" or "binary".
Kernel elementwise_kernel(std::string name, std::string_view arity, ScalarType type, Device device);

/// `walk` is over the output and the inputs, which are to be computed as `type`. Returns whether
/// all is done. If not, `walk` holds the rest: everything, or each row's columns past its last
/// packet.
bool run_packed(Walk& walk, UnaryOperation operation, ScalarType type, const Operand& x);
bool run_packed(Walk& walk, BinaryOperation operation, ScalarType type, const Operand& a,
                const Operand& b);

}  // namespace kp::arrays
