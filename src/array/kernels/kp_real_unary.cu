// Functions of one real number.

#include "elementwise.cuh"
#include "packed_elementwise.cuh"

namespace kp::arrays {

template <class T>
__device__ T unary(UnaryOperation operation, T x) {
  switch (operation) {
    case UnaryOperation::negative:
      return -x;
    case UnaryOperation::abs:
      return fabs(x);
    case UnaryOperation::sign:
      return is_nan(x) ? x : T(int(x > 0) - int(x < 0));
    case UnaryOperation::square:
      return x * x;
    case UnaryOperation::reciprocal:
      return 1 / x;
    case UnaryOperation::floor:
      return floor(x);
    case UnaryOperation::ceil:
      return ceil(x);
    case UnaryOperation::trunc:
      return trunc(x);
    case UnaryOperation::round:
      return rint(x);
    case UnaryOperation::logical_not:
      return T(x == 0);
    case UnaryOperation::isnan:
      return T(is_nan(x));
    case UnaryOperation::isinf:
      return T(isinf(x));
    case UnaryOperation::isfinite:
      return T(isfinite(x));
    case UnaryOperation::signbit:
      return T(signbit(x));
    case UnaryOperation::sqrt:
      return sqrt(x);
    case UnaryOperation::cbrt:
      return cbrt(x);
    case UnaryOperation::exp:
      return exp(x);
    case UnaryOperation::exp2:
      return exp2(x);
    case UnaryOperation::expm1:
      return expm1(x);
    case UnaryOperation::log:
      return log(x);
    case UnaryOperation::log2:
      return log2(x);
    case UnaryOperation::log10:
      return log10(x);
    case UnaryOperation::log1p:
      return log1p(x);
    case UnaryOperation::sin:
      return sin(x);
    case UnaryOperation::cos:
      return cos(x);
    case UnaryOperation::tan:
      return tan(x);
    case UnaryOperation::asin:
      return asin(x);
    case UnaryOperation::acos:
      return acos(x);
    case UnaryOperation::atan:
      return atan(x);
    case UnaryOperation::sinh:
      return sinh(x);
    case UnaryOperation::cosh:
      return cosh(x);
    case UnaryOperation::tanh:
      return tanh(x);
    case UnaryOperation::asinh:
      return asinh(x);
    case UnaryOperation::acosh:
      return acosh(x);
    case UnaryOperation::atanh:
      return atanh(x);
    case UnaryOperation::mantissa:
    case UnaryOperation::exponent: {
      int exponent = 0;
      const T mantissa = frexp(x, &exponent);
      return operation == UnaryOperation::mantissa ? mantissa : T(isfinite(x) ? exponent : 0);
    }
    default:
      return copysign(isinf(x) ? T(0) : x - trunc(x), x);
  }
}

KP_FOR_REAL_TYPES(KP_UNARY)

KP_PACKED_UNARY(float16, float)
KP_PACKED_UNARY(float32, float)
KP_PACKED_UNARY(float64, double)

#ifndef __KERNELPACK_CPU__
KP_PACKED_MATHS(float16, float, common_maths)
KP_PACKED_MATHS(float32, float, maths)
KP_PACKED_MATHS(float64, double, common_maths)
#endif

}  // namespace kp::arrays
