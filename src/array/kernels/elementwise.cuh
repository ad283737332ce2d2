#pragma once

// The kernels of unary and binary operations. A module defines `unary` or `binary` for its types.
// The host never asks for an operation that a type lacks. Truth values are 0 and 1 of the type.

#include <kernelpack/array/operations.hpp>

#include "tile.cuh"

namespace kp::arrays {

/// CUDA's `hypot` may round the largest number up to infinity, beside however small a one.
template <class T>
__device__ T hypotenuse(T a, T b) {
  const T larger = fmax(fabs(a), fabs(b));
  return fabs(a) + fabs(b) == larger ? larger : hypot(a, b);
}

/// The operations that are written alike for every type.
template <class T>
__device__ T compare(BinaryOperation operation, T a, T b) {
  switch (operation) {
    case BinaryOperation::minimum:
      return minimum(a, b);
    case BinaryOperation::maximum:
      return maximum(a, b);
    case BinaryOperation::equal:
      return T(a == b);
    case BinaryOperation::not_equal:
      return T(a != b);
    case BinaryOperation::less:
      return T(a < b);
    case BinaryOperation::less_equal:
      return T(a <= b);
    case BinaryOperation::greater:
      return T(b < a);
    case BinaryOperation::greater_equal:
      return T(b <= a);
    case BinaryOperation::logical_and:
      return T(cast<bool>(a) && cast<bool>(b));
    case BinaryOperation::logical_or:
      return T(cast<bool>(a) || cast<bool>(b));
    default:
      return T(cast<bool>(a) != cast<bool>(b));
  }
}

}  // namespace kp::arrays

#define KP_UNARY(T)                                                                       \
  KP_KERNEL unary_##T(KP_PLAN(2) plan, int operation) {                                   \
    for_each_tile(plan, [&](const Cursor<2>& at) {                                        \
      const auto function = [&](T x) { return unary(kp::UnaryOperation(operation), x); }; \
      at.store(0, map(function, at.load<T>(1)));                                          \
    });                                                                                   \
  }

#define KP_BOUNDED_BINARY(T, bounds)                            \
  KP_KERNEL bounds binary_##T(KP_PLAN(3) plan, int operation) { \
    for_each_tile(plan, [&](const Cursor<3>& at) {              \
      const auto function = [&](T a, T b) {                     \
        return binary(kp::BinaryOperation(operation), a, b);    \
      };                                                        \
      at.store(0, map(function, at.load<T>(1), at.load<T>(2))); \
    });                                                         \
  }

#define KP_BINARY(T) KP_BOUNDED_BINARY(T, )
