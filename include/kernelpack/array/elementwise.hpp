#pragma once

// Arithmetic, comparisons, logic and maths functions, with NumPy's broadcasting and promotion.

#include <optional>
#include <string_view>
#include <utility>

#include "kernelpack/array/array.hpp"
#include "kernelpack/array/operations.hpp"

namespace kp {

/// Results go to `out` if there is one. Its type must be of their kind or a higher one, and it may
/// overlap the inputs. At least one operand must be an array.
Array apply(UnaryOperation operation, const Array& x, const std::optional<Array>& out = {});
Array apply(BinaryOperation operation, const Operand& a, const Operand& b,
            const std::optional<Array>& out = {});

/// The enumerator's own name.
std::string_view name_of(UnaryOperation operation);
std::string_view name_of(BinaryOperation operation);

/// Mantissas, and exponents as `int32`.
inline std::pair<Array, Array> frexp(const Array& x) {
  return {apply(UnaryOperation::mantissa, x), apply(UnaryOperation::exponent, x)};
}

/// Fractional parts, and whole parts.
inline std::pair<Array, Array> modf(const Array& x) {
  const Array fraction = apply(UnaryOperation::fraction, x);
  return {fraction, apply(UnaryOperation::trunc, x, Array(x.stream(), x.shape(), fraction.type()))};
}

// A function for each operation: `kp::sqrt(x)`, `kp::maximum(x, 0)`.

#define KP_UNARY_FUNCTION(name)            \
  inline Array name(const Array& x) {      \
    return apply(UnaryOperation::name, x); \
  }

#define KP_BINARY_FUNCTION(name)                          \
  inline Array name(const Operand& a, const Operand& b) { \
    return apply(BinaryOperation::name, a, b);            \
  }

// clang-format off
KP_UNARY_FUNCTION(positive) KP_UNARY_FUNCTION(negative) KP_UNARY_FUNCTION(abs)
KP_UNARY_FUNCTION(sign) KP_UNARY_FUNCTION(square) KP_UNARY_FUNCTION(reciprocal)
KP_UNARY_FUNCTION(conj) KP_UNARY_FUNCTION(floor) KP_UNARY_FUNCTION(ceil) KP_UNARY_FUNCTION(trunc)
KP_UNARY_FUNCTION(round) KP_UNARY_FUNCTION(bitwise_invert) KP_UNARY_FUNCTION(logical_not)
KP_UNARY_FUNCTION(isnan) KP_UNARY_FUNCTION(isinf) KP_UNARY_FUNCTION(isfinite)
KP_UNARY_FUNCTION(signbit) KP_UNARY_FUNCTION(sqrt) KP_UNARY_FUNCTION(cbrt) KP_UNARY_FUNCTION(exp)
KP_UNARY_FUNCTION(exp2) KP_UNARY_FUNCTION(expm1) KP_UNARY_FUNCTION(log) KP_UNARY_FUNCTION(log2)
KP_UNARY_FUNCTION(log10) KP_UNARY_FUNCTION(log1p) KP_UNARY_FUNCTION(sin) KP_UNARY_FUNCTION(cos)
KP_UNARY_FUNCTION(tan) KP_UNARY_FUNCTION(asin) KP_UNARY_FUNCTION(acos) KP_UNARY_FUNCTION(atan)
KP_UNARY_FUNCTION(sinh) KP_UNARY_FUNCTION(cosh) KP_UNARY_FUNCTION(tanh) KP_UNARY_FUNCTION(asinh)
KP_UNARY_FUNCTION(acosh) KP_UNARY_FUNCTION(atanh)

KP_BINARY_FUNCTION(add) KP_BINARY_FUNCTION(subtract) KP_BINARY_FUNCTION(multiply)
KP_BINARY_FUNCTION(divide) KP_BINARY_FUNCTION(floor_divide) KP_BINARY_FUNCTION(remainder)
KP_BINARY_FUNCTION(fmod) KP_BINARY_FUNCTION(pow) KP_BINARY_FUNCTION(minimum)
KP_BINARY_FUNCTION(maximum) KP_BINARY_FUNCTION(atan2) KP_BINARY_FUNCTION(hypot)
KP_BINARY_FUNCTION(copysign) KP_BINARY_FUNCTION(logaddexp) KP_BINARY_FUNCTION(ldexp)
KP_BINARY_FUNCTION(bitwise_and) KP_BINARY_FUNCTION(bitwise_or) KP_BINARY_FUNCTION(bitwise_xor)
KP_BINARY_FUNCTION(bitwise_left_shift) KP_BINARY_FUNCTION(bitwise_right_shift)
KP_BINARY_FUNCTION(equal) KP_BINARY_FUNCTION(not_equal) KP_BINARY_FUNCTION(less)
KP_BINARY_FUNCTION(less_equal) KP_BINARY_FUNCTION(greater) KP_BINARY_FUNCTION(greater_equal)
KP_BINARY_FUNCTION(logical_and) KP_BINARY_FUNCTION(logical_or) KP_BINARY_FUNCTION(logical_xor)
// clang-format on

// Operators. As in Python, `/` is true division and `%` takes the divisor's sign.

#define KP_OPERATOR(symbol, name)                                    \
  inline Array operator symbol(const Operand& a, const Operand& b) { \
    return name(a, b);                                               \
  }

#define KP_ASSIGNING_OPERATOR(symbol, name)                           \
  KP_OPERATOR(symbol, name)                                           \
  inline Array operator symbol##=(const Array& a, const Operand& b) { \
    return apply(BinaryOperation::name, a, b, a);                     \
  }

                                                KP_ASSIGNING_OPERATOR(+, add) KP_ASSIGNING_OPERATOR(
                                                    -, subtract) KP_ASSIGNING_OPERATOR(*, multiply)
                                                    KP_ASSIGNING_OPERATOR(/, divide) KP_ASSIGNING_OPERATOR(
                                                        %,
                                                        remainder) KP_ASSIGNING_OPERATOR(&,
                                                                                         bitwise_and)
                                                        KP_ASSIGNING_OPERATOR(
                                                            |,
                                                            bitwise_or) KP_ASSIGNING_OPERATOR(^,
                                                                                              bitwise_xor)
                                                            KP_ASSIGNING_OPERATOR(
                                                                <<, bitwise_left_shift)
                                                                KP_ASSIGNING_OPERATOR(
                                                                    >>, bitwise_right_shift)
                                                                    KP_OPERATOR(==, equal) KP_OPERATOR(
                                                                        !=,
                                                                        not_equal) KP_OPERATOR(<,
                                                                                               less)
                                                                        KP_OPERATOR(<=, less_equal)
                                                                            KP_OPERATOR(>, greater)
                                                                                KP_OPERATOR(
                                                                                    >=,
                                                                                    greater_equal)

                                                                                    inline Array
                                                                                    operator-(
                                                                                        const Array&
                                                                                            x) {
  return negative(x);
}

inline Array operator~(const Array& x) {
  return bitwise_invert(x);
}

inline Array operator!(const Array& x) {
  return logical_not(x);
}

#undef KP_ASSIGNING_OPERATOR
#undef KP_OPERATOR
#undef KP_BINARY_FUNCTION
#undef KP_UNARY_FUNCTION

}  // namespace kp
