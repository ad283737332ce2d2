// Functions of two real numbers.

#include "elementwise.cuh"
#include "occupancy.cuh"
#include "packed_elementwise.cuh"

namespace kp::arrays {

/// `floor_divide`, `remainder` or `fmod`. All start from the exact remainder, so that they agree.
template <class T>
__device__ T divide_whole(BinaryOperation operation, T a, T b) {
  const T rest = fmod(a, b);
  if (operation == BinaryOperation::fmod) {
    return rest;
  }
  const bool rounded_up = rest != 0 && (rest < 0) != (b < 0);
  if (operation == BinaryOperation::remainder) {
    return rounded_up ? rest + b : copysign(rest, b);
  }
  if (b == 0) {
    return a / b;
  }
  // This is a whole number, but for rounding.
  const T quotient = (a - rest) / b - T(rounded_up);
  const T whole = floor(quotient);
  return quotient == 0 ? copysign(T(0), a / b) : whole + T(quotient - whole > T(0.5));
}

template <class T>
__device__ T binary(BinaryOperation operation, T a, T b) {
  switch (operation) {
    case BinaryOperation::add:
      return a + b;
    case BinaryOperation::subtract:
      return a - b;
    case BinaryOperation::multiply:
      return a * b;
    case BinaryOperation::divide:
      return a / b;
    case BinaryOperation::floor_divide:
    case BinaryOperation::remainder:
    case BinaryOperation::fmod:
      return divide_whole(operation, a, b);
    case BinaryOperation::pow:
      return pow(a, b);
    case BinaryOperation::atan2:
      return atan2(a, b);
    case BinaryOperation::hypot:
      return hypotenuse(a, b);
    case BinaryOperation::copysign:
      return copysign(a, b);
    case BinaryOperation::logaddexp:
      // Two infinities of one sign have no difference.
      return maximum(a, b) + log1p(exp(a == b ? T(0) : -fabs(a - b)));
    case BinaryOperation::ldexp:
      return ldexp(a, int(fmin(fmax(b, T(-10000)), T(10000))));
    default:
      return compare(operation, a, b);
  }
}

KP_BOUNDED_BINARY(float32, KP_FIVE_BLOCKS)
KP_BINARY(float64)

KP_PACKED_BINARY(float16, float, of_two_reals)
KP_PACKED_BINARY(float32, float, of_two_reals)
KP_PACKED_BINARY(float64, double, of_two_reals)

}  // namespace kp::arrays
