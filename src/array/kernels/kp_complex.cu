// Elementwise operations on complex numbers.

#include "complex_functions.cuh"
#include "elementwise.cuh"

namespace kp::arrays {

namespace complex_functions {

inline __device__ KP_RARE Z evaluate(UnaryOperation operation, Z z) {
  switch (operation) {
    case UnaryOperation::sign: {
      if (isinf(z.re) != isinf(z.im)) {
        return isinf(z.re) ? Z(copysign(1.0, z.re), 0) : Z(0, copysign(1.0, z.im));
      }
      const double radius = modulus(z.re, z.im);
      return radius == 0 ? Z(0) : Z(z.re / radius, z.im / radius);
    }
    case UnaryOperation::sqrt:
      return sqrt(z);
    case UnaryOperation::exp:
    case UnaryOperation::exp2: {
      const double scale = operation == UnaryOperation::exp ? 1 : ln2;
      return exp(Z(z.re * scale, z.im * scale));
    }
    case UnaryOperation::expm1:
      return expm1(z);
    case UnaryOperation::log:
      return log(z);
    case UnaryOperation::log2:
    case UnaryOperation::log10: {
      const double scale = operation == UnaryOperation::log2 ? 1 / ln2 : 1 / ln10;
      const Z natural = log(z);
      return {natural.re * scale, natural.im * scale};
    }
    case UnaryOperation::log1p:
      return log1p(z);
    case UnaryOperation::sin:
      return over_i(hyperbolic(times_i(z), true));
    case UnaryOperation::cos:
      return hyperbolic(times_i(z), false);
    case UnaryOperation::tan:
      return over_i(tanh(times_i(z)));
    case UnaryOperation::asin:
      return inverse_sine(z, false);
    case UnaryOperation::acos:
      return inverse_sine(z, true);
    case UnaryOperation::atan:
      return over_i(atanh(times_i(z)));
    case UnaryOperation::sinh:
      return hyperbolic(z, true);
    case UnaryOperation::cosh:
      return hyperbolic(z, false);
    case UnaryOperation::tanh:
      return tanh(z);
    case UnaryOperation::asinh:
      return over_i(inverse_sine(times_i(z), false));
    case UnaryOperation::acosh:
      return acosh(z);
    default:
      return atanh(z);
  }
}

}  // namespace complex_functions

template <class T>
__device__ T unary(UnaryOperation operation, T z) {
  switch (operation) {
    case UnaryOperation::negative:
      return -z;
    case UnaryOperation::abs:
      return hypot(z.re, z.im);
    case UnaryOperation::square:
      return z * z;
    case UnaryOperation::reciprocal:
      return T(1) / z;
    case UnaryOperation::conj:
      return conj(z);
    case UnaryOperation::round:
      return {rint(z.re), rint(z.im)};
    case UnaryOperation::logical_not:
      return T(z == T(0));
    case UnaryOperation::isnan:
      return T(is_nan(z));
    case UnaryOperation::isinf:
      return T(isinf(z.re) || isinf(z.im));
    case UnaryOperation::isfinite:
      return T(isfinite(z.re) && isfinite(z.im));
    default:
      return cast<T>(complex_functions::evaluate(operation, cast<complex128>(z)));
  }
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
    case BinaryOperation::pow:
      return cast<T>(complex_functions::pow(cast<complex128>(a), cast<complex128>(b)));
    default:
      return compare(operation, a, b);
  }
}

KP_FOR_COMPLEX_TYPES(KP_UNARY)
KP_FOR_COMPLEX_TYPES(KP_BINARY)

}  // namespace kp::arrays
