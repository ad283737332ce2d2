// Defines what <kernelpack/maths.h> declares.
#pragma once

#include "algebraic.cuh"
#include "bessel.cuh"
#include "error_function.cuh"
#include "exponential.cuh"
#include "gamma.cuh"
#include "trigonometric.cuh"

// Defines `name` and `namef` by one expression, in which `Real` is double or float.
#define KP_FOR_BOTH(define, name, expression) \
  define(double, name, expression) define(float, name##f, expression)
#define KP_DEFINE(Type, Result, name, expression, ...) \
  extern "C" Result name(__VA_ARGS__) {                \
    using Real [[maybe_unused]] = Type;                \
    return Result(expression);                         \
  }
#define KP_X(Type, name, expression) KP_DEFINE(Type, Type, name, expression, Type x)
#define KP_XY(Type, name, expression) KP_DEFINE(Type, Type, name, expression, Type x, Type y)
#define KP_XYZ(Type, name, expression) \
  KP_DEFINE(Type, Type, name, expression, Type x, Type y, Type z)
#define KP_XYZW(Type, name, expression) \
  KP_DEFINE(Type, Type, name, expression, Type x, Type y, Type z, Type w)
#define KP_XN(Type, name, expression) KP_DEFINE(Type, Type, name, expression, Type x, int n)
#define KP_X_LONG_N(Type, name, expression) KP_DEFINE(Type, Type, name, expression, Type x, long n)
#define KP_NX(Type, name, expression) KP_DEFINE(Type, Type, name, expression, int n, Type x)
#define KP_ARRAY(Type, name, expression) \
  KP_DEFINE(Type, Type, name, expression, int n, const Type* values)
#define KP_TO_INT(Type, name, expression) KP_DEFINE(Type, int, name, expression, Type x)
#define KP_TO_LONG(Type, name, expression) KP_DEFINE(Type, long, name, expression, Type x)
#define KP_TO_LONG_LONG(Type, name, expression) KP_DEFINE(Type, kp::i64, name, expression, Type x)
#define KP_X_INT_OUT(Type, name, expression) \
  KP_DEFINE(Type, Type, name, expression, Type x, int* out)
#define KP_X_OUT(Type, name, expression) KP_DEFINE(Type, Type, name, expression, Type x, Type* out)
#define KP_X_TWO_OUT(Type, name, expression) \
  KP_DEFINE(Type, void, name, expression, Type x, Type* first, Type* second)
#define KP_XY_INT_OUT(Type, name, expression) \
  KP_DEFINE(Type, Type, name, expression, Type x, Type y, int* out)
#define KP_TEXT(Type, name, expression) KP_DEFINE(Type, Type, name, expression, const char*)

namespace kp {

template <class Real>
void store_both(Real* first, Real first_value, Real* second, Real second_value) {
  *first = first_value;
  *second = second_value;
}

}  // namespace kp

// clang-format off
KP_FOR_BOTH(KP_X, exp, kp::exp(x))
KP_FOR_BOTH(KP_X, exp2, kp::exp2(x))
KP_FOR_BOTH(KP_X, exp10, kp::exp10(x))
KP_FOR_BOTH(KP_X, expm1, kp::expm1(x))
KP_FOR_BOTH(KP_X, log, kp::log(x))
KP_FOR_BOTH(KP_X, log2, kp::log2(x))
KP_FOR_BOTH(KP_X, log10, kp::log10(x))
KP_FOR_BOTH(KP_X, log1p, kp::log1p(x))
KP_FOR_BOTH(KP_XY, pow, kp::pow(x, y))
KP_FOR_BOTH(KP_X, sinh, kp::sinh(x))
KP_FOR_BOTH(KP_X, cosh, kp::cosh(x))
KP_FOR_BOTH(KP_X, tanh, kp::tanh(x))
KP_FOR_BOTH(KP_X, asinh, kp::asinh(x))
KP_FOR_BOTH(KP_X, acosh, kp::acosh(x))
KP_FOR_BOTH(KP_X, atanh, kp::atanh(x))

KP_FOR_BOTH(KP_X, sin, kp::sin(x))
KP_FOR_BOTH(KP_X, cos, kp::cos(x))
KP_FOR_BOTH(KP_X, tan, kp::tan(x))
KP_FOR_BOTH(KP_X, sinpi, kp::sinpi(x))
KP_FOR_BOTH(KP_X, cospi, kp::cospi(x))
KP_FOR_BOTH(KP_X_TWO_OUT, sincos, kp::store_both(first, kp::sin(x), second, kp::cos(x)))
KP_FOR_BOTH(KP_X_TWO_OUT, sincospi, kp::store_both(first, kp::sinpi(x), second, kp::cospi(x)))
KP_FOR_BOTH(KP_X, asin, kp::asin(x))
KP_FOR_BOTH(KP_X, acos, kp::acos(x))
KP_FOR_BOTH(KP_X, atan, kp::atan(x))
KP_FOR_BOTH(KP_XY, atan2, kp::atan2(x, y))

KP_FOR_BOTH(KP_X, erf, kp::erf(x))
KP_FOR_BOTH(KP_X, erfc, kp::erfc(x))
KP_FOR_BOTH(KP_X, erfcx, kp::erfcx(x))
KP_FOR_BOTH(KP_X, erfinv, kp::erfinv(x))
KP_FOR_BOTH(KP_X, erfcinv, kp::erfcinv(x))
KP_FOR_BOTH(KP_X, normcdf, kp::normcdf(x))
KP_FOR_BOTH(KP_X, normcdfinv, kp::normcdfinv(x))

KP_FOR_BOTH(KP_X, sqrt, kp::square_root(x))
KP_FOR_BOTH(KP_X, rsqrt, 1 / kp::square_root(x))
KP_FOR_BOTH(KP_X, cbrt, kp::cbrt(x))
KP_FOR_BOTH(KP_X, rcbrt, kp::rcbrt(x))
KP_FOR_BOTH(KP_XY, hypot, kp::length_of<false>(x, y))
KP_FOR_BOTH(KP_XY, rhypot, kp::length_of<true>(x, y))
KP_FOR_BOTH(KP_XYZ, norm3d, kp::length_of<false>(x, y, z))
KP_FOR_BOTH(KP_XYZ, rnorm3d, kp::length_of<true>(x, y, z))
KP_FOR_BOTH(KP_XYZW, norm4d, kp::length_of<false>(x, y, z, w))
KP_FOR_BOTH(KP_XYZW, rnorm4d, kp::length_of<true>(x, y, z, w))
KP_FOR_BOTH(KP_ARRAY, norm, kp::length<false>(n, values))
KP_FOR_BOTH(KP_ARRAY, rnorm, kp::length<true>(n, values))

KP_FOR_BOTH(KP_X, fabs, kp::magnitude(x))
KP_FOR_BOTH(KP_XY, copysign, kp::with_sign(x, y))
KP_FOR_BOTH(KP_XY, fmin, __builtin_elementwise_min(x, y))
KP_FOR_BOTH(KP_XY, fmax, __builtin_elementwise_max(x, y))
KP_FOR_BOTH(KP_XY, fdim, kp::fdim(x, y))
KP_FOR_BOTH(KP_XYZ, fma, kp::fused(x, y, z))
KP_FOR_BOTH(KP_XY, fmod, kp::fmod(x, y))
KP_FOR_BOTH(KP_XY, remainder, kp::libc::remainder(x, y))
KP_FOR_BOTH(KP_XY_INT_OUT, remquo, kp::libc::remquo(x, y, out))
KP_FOR_BOTH(KP_XY, nextafter, kp::nextafter(x, y))
KP_FOR_BOTH(KP_TO_INT, __finite, isfinite(x))
KP_FOR_BOTH(KP_TO_INT, __isinf, isinf(x))
KP_FOR_BOTH(KP_TO_INT, __isnan, isnan(x))
KP_FOR_BOTH(KP_TO_INT, __signbit, signbit(x))
KP_FOR_BOTH(KP_TEXT, nan, kp::not_a_number<Real>)

KP_FOR_BOTH(KP_X, floor, __builtin_elementwise_floor(x))
KP_FOR_BOTH(KP_X, ceil, __builtin_elementwise_ceil(x))
KP_FOR_BOTH(KP_X, trunc, __builtin_elementwise_trunc(x))
KP_FOR_BOTH(KP_X, rint, __builtin_elementwise_rint(x))
KP_FOR_BOTH(KP_X, nearbyint, __builtin_elementwise_rint(x))
KP_FOR_BOTH(KP_X, round, kp::round(x))
KP_FOR_BOTH(KP_TO_LONG, lrint, __builtin_elementwise_rint(x))
KP_FOR_BOTH(KP_TO_LONG, lround, kp::round(x))
KP_FOR_BOTH(KP_TO_LONG_LONG, llrint, __builtin_elementwise_rint(x))
KP_FOR_BOTH(KP_TO_LONG_LONG, llround, kp::round(x))

KP_FOR_BOTH(KP_XN, ldexp, kp::ldexp(x, n))
KP_FOR_BOTH(KP_XN, scalbn, kp::ldexp(x, n))
KP_FOR_BOTH(KP_X_LONG_N, scalbln, kp::ldexp(x, int(kp::clamp(n, -9999L, 9999L))))
KP_FOR_BOTH(KP_X_INT_OUT, frexp, kp::frexp(x, out))
KP_FOR_BOTH(KP_X_OUT, modf, kp::modf(x, out))
KP_FOR_BOTH(KP_TO_INT, ilogb, kp::ilogb(x))
KP_FOR_BOTH(KP_X, logb, kp::logb(x))

KP_FOR_BOTH(KP_X, lgamma, kp::lgamma(x))
KP_FOR_BOTH(KP_X, tgamma, kp::tgamma(x))
KP_FOR_BOTH(KP_X, j0, kp::libc::j0(x))
KP_FOR_BOTH(KP_X, j1, kp::libc::j1(x))
KP_FOR_BOTH(KP_NX, jn, n < 0 ? kp::not_a_number<double> : kp::libc::jn(n, x))
KP_FOR_BOTH(KP_X, y0, kp::libc::y0(x))
KP_FOR_BOTH(KP_X, y1, kp::libc::y1(x))
KP_FOR_BOTH(KP_NX, yn, n < 0 ? kp::not_a_number<double> : kp::libc::yn(n, x))
KP_FOR_BOTH(KP_X, cyl_bessel_i0, kp::modified_bessel(0, x))
KP_FOR_BOTH(KP_X, cyl_bessel_i1, kp::modified_bessel(1, x))

// The quick intrinsics, with the special cases that the programming guide gives them.
KP_X(float, __expf, kp::exp2(x * kp::log2_e<float>.high))
KP_X(float, __exp10f, kp::exp2(x * 3.3219281f))
KP_X(float, __logf, kp::log(x))
KP_X(float, __log2f, kp::log2(x))
KP_X(float, __log10f, kp::log(x) * kp::log10_e<float>.high)
KP_XY(float, __powf, kp::exp2(y * kp::log2(x)))
KP_X(float, __sinf, kp::quick_sine(x, 0))
KP_X(float, __cosf, kp::quick_sine(x, 1))
KP_X(float, __tanf, kp::quick_sine(x, 0) / kp::quick_sine(x, 1))
KP_X_TWO_OUT(float, __sincosf,
             kp::store_both(first, kp::quick_sine(x, 0), second, kp::quick_sine(x, 1)))
KP_X(float, __tanhf, kp::tanh(x))
KP_XY(float, __fdividef, x / kp::pick(kp::magnitude(y) > 0x1p126f, y * kp::infinity<float>, y))
KP_XY(float, fdividef, x / y)
KP_XY(double, fdivide, x / y)
KP_X(float, __frsqrt_rn, 1 / kp::square_root(double(x)))
KP_X(float, __saturatef, kp::pick(x > 0, kp::pick(x < 1, x, 1.0f), 0.0f))
// clang-format on
