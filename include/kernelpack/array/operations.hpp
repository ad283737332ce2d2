#pragma once

// The operations that arrays have built in. They mean what NumPy's of the same names mean.
// The kernels include this file too. Later releases may append enumerators.

namespace kp {

enum class UnaryOperation {
  positive,
  negative,
  abs,
  sign,
  square,
  reciprocal,
  conj,
  floor,
  ceil,
  trunc,
  round,
  bitwise_invert,
  logical_not,
  isnan,
  isinf,
  isfinite,
  signbit,
  sqrt,
  cbrt,
  exp,
  exp2,
  expm1,
  log,
  log2,
  log10,
  log1p,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  mantissa,  ///< The first result of `frexp`.
  exponent,  ///< The second result of `frexp`.
  fraction,  ///< The first result of `modf`.
};

enum class BinaryOperation {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  remainder,
  fmod,
  pow,
  minimum,
  maximum,
  atan2,
  hypot,
  copysign,
  logaddexp,
  ldexp,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
  bitwise_left_shift,
  bitwise_right_shift,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  logical_and,
  logical_or,
  logical_xor,
};

/// How a reduction or a scan combines values.
enum class FoldOperation { sum, prod, min, max, any, all };

}  // namespace kp
