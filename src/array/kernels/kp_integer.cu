// Elementwise operations on integers and truth values.

#include "elementwise.cuh"
#include "packed_elementwise.cuh"

namespace kp::arrays {

template <class T>
__device__ bool is_negative(T x) {
  return is_same<T, int64> && int64(x) < 0;
}

/// Signed overflow is undefined in C++, and wraps in NumPy.
template <class T>
__device__ T negated(T x) {
  return T(0 - uint64(x));
}

template <class T>
__device__ T unary(UnaryOperation operation, T x) {
  switch (operation) {
    case UnaryOperation::negative:
      return negated(x);
    case UnaryOperation::abs:
      return is_negative(x) ? negated(x) : x;
    case UnaryOperation::sign:
      return is_negative(x) ? T(-1) : T(x != 0);
    case UnaryOperation::square:
      return T(uint64(x) * uint64(x));
    case UnaryOperation::reciprocal:
      return x == 1 || (is_negative(x) && x == T(-1)) ? x : 0;
    case UnaryOperation::bitwise_invert:
      return ~x;
    case UnaryOperation::logical_not:
      return T(x == 0);
    case UnaryOperation::isfinite:
      return 1;
    default:
      return 0;
  }
}

/// `floor_divide`, `remainder` or `fmod`. All give 0 for a divisor of 0.
template <class T>
__device__ T divide(BinaryOperation operation, T a, T b) {
  if (b == 0) {
    return 0;
  }
  const T quotient = is_negative(b) && b == T(-1) ? negated(a) : a / b;
  const T rest = T(uint64(a) - uint64(quotient) * uint64(b));
  const bool rounded_up = rest != 0 && is_negative(rest) != is_negative(b);
  if (operation == BinaryOperation::floor_divide) {
    return quotient - T(rounded_up);
  }
  return operation == BinaryOperation::remainder && rounded_up ? rest + b : rest;
}

inline __device__ uint64 power(uint64 base, uint64 exponent) {
  uint64 result = 1;
  for (; exponent != 0; exponent /= 2) {
    result *= exponent % 2 != 0 ? base : 1;
    base *= base;
  }
  return result;
}

template <class T>
__device__ T binary(BinaryOperation operation, T a, T b) {
  switch (operation) {
    case BinaryOperation::add:
      return T(uint64(a) + uint64(b));
    case BinaryOperation::subtract:
      return T(uint64(a) - uint64(b));
    case BinaryOperation::multiply:
      return T(uint64(a) * uint64(b));
    case BinaryOperation::floor_divide:
    case BinaryOperation::remainder:
    case BinaryOperation::fmod:
      return divide(operation, a, b);
    case BinaryOperation::pow:
      return T(power(a, b));
    case BinaryOperation::bitwise_and:
      return a & b;
    case BinaryOperation::bitwise_or:
      return a | b;
    case BinaryOperation::bitwise_xor:
      return a ^ b;
    case BinaryOperation::bitwise_left_shift:
      return uint64(b) < 64 ? T(uint64(a) << b) : 0;
    case BinaryOperation::bitwise_right_shift:
      return uint64(b) < 64 ? a >> b : negated(T(is_negative(a)));
    default:
      return compare(operation, a, b);
  }
}

KP_FOR_INTEGER_TYPES(KP_UNARY)
KP_FOR_INTEGER_TYPES(KP_BINARY)

KP_PACKED_BINARY(uint8, uint32, of_bytes)
KP_PACKED_BINARY(uint16, uint32, of_unsigned)
KP_PACKED_BINARY(uint32, uint32, of_unsigned)
KP_PACKED_BINARY(uint64, uint64, of_unsigned)
KP_PACKED_BINARY(int8, int32, ordering)
KP_PACKED_BINARY(int16, int32, ordering)
KP_PACKED_BINARY(int32, int32, ordering)
KP_PACKED_BINARY(int64, int64, ordering)

}  // namespace kp::arrays
