// CUDA's single- and double-precision maths functions.
//
// Each has its two C names and C++ overloads. Declaring them in `std` first also makes the standard
// library's own definitions host-only, so that `std::exp` in a kernel is ours.
#pragma once

__KP_BEGIN_DEVICE

/// Declares `name` and `namef`, and the overload of `name` for floats.
#define __KP_FUNCTION(name, DoubleResult, doubles, FloatResult, floats) \
  extern "C" DoubleResult name doubles;                                 \
  extern "C" FloatResult name##f floats;                                \
  FloatResult name floats __asm__(#name "f");

#define __KP_UNARY_TO(name, DoubleResult, FloatResult)              \
  __KP_FUNCTION(name, DoubleResult, (double), FloatResult, (float)) \
  template <class Whole>                                            \
  __kp::If<__is_integral(Whole), DoubleResult> name(Whole x) {      \
    return name(double(x));                                         \
  }

#define __KP_UNARY(name) __KP_UNARY_TO(name, double, float)

#define __KP_BINARY(name)                                                                       \
  __KP_FUNCTION(name, double, (double, double), float, (float, float))                          \
  template <class First, class Second>                                                          \
  __kp::If<__is_arithmetic(First) && __is_arithmetic(Second), double> name(First x, Second y) { \
    return name(double(x), double(y));                                                          \
  }

#define __KP_TEST(name, test)  \
  inline bool name(float x) {  \
    return test(x);            \
  }                            \
  inline bool name(double x) { \
    return test(x);            \
  }

#define __KP_STANDARD(name) using ::name, ::name##f;

// clang-format off
#define __KP_STANDARD_UNARY(each) \
  each(acos) each(acosh) each(asin) each(asinh) each(atan) each(atanh) each(cbrt) each(ceil) \
  each(cos) each(cosh) each(erf) each(erfc) each(exp) each(exp2) each(expm1) each(fabs) \
  each(floor) each(lgamma) each(log) each(log10) each(log1p) each(log2) each(logb) \
  each(nearbyint) each(rint) each(round) each(sin) each(sinh) each(sqrt) each(tan) each(tanh) \
  each(tgamma) each(trunc)
#define __KP_STANDARD_BINARY(each) \
  each(atan2) each(copysign) each(fdim) each(fmax) each(fmin) each(fmod) each(hypot) \
  each(nextafter) each(pow) each(remainder)
#define __KP_OTHER_UNARY(each) \
  each(cospi) each(cyl_bessel_i0) each(cyl_bessel_i1) each(erfcinv) each(erfcx) each(erfinv) \
  each(exp10) each(j0) each(j1) each(normcdf) each(normcdfinv) each(rcbrt) each(rsqrt) \
  each(sinpi) each(y0) each(y1)

__KP_STANDARD_UNARY(__KP_UNARY)
__KP_STANDARD_BINARY(__KP_BINARY)
__KP_OTHER_UNARY(__KP_UNARY)
__KP_BINARY(rhypot)
__KP_UNARY_TO(ilogb, int, int)
__KP_UNARY_TO(lrint, long, long)
__KP_UNARY_TO(lround, long, long)
__KP_UNARY_TO(llrint, long long, long long)
__KP_UNARY_TO(llround, long long, long long)
__KP_FUNCTION(fma, double, (double, double, double), float, (float, float, float))
__KP_FUNCTION(frexp, double, (double, int*), float, (float, int*))
__KP_FUNCTION(ldexp, double, (double, int), float, (float, int))
__KP_FUNCTION(scalbn, double, (double, int), float, (float, int))
__KP_FUNCTION(scalbln, double, (double, long), float, (float, long))
__KP_FUNCTION(modf, double, (double, double*), float, (float, float*))
__KP_FUNCTION(remquo, double, (double, double, int*), float, (float, float, int*))
__KP_FUNCTION(sincos, void, (double, double*, double*), void, (float, float*, float*))
__KP_FUNCTION(sincospi, void, (double, double*, double*), void, (float, float*, float*))
__KP_FUNCTION(jn, double, (int, double), float, (int, float))
__KP_FUNCTION(yn, double, (int, double), float, (int, float))
__KP_TEST(isfinite, __builtin_isfinite)
__KP_TEST(isinf, __builtin_isinf)
__KP_TEST(isnan, __builtin_isnan)
__KP_TEST(signbit, __builtin_signbit)
// clang-format on

extern "C" {
double nan(const char*);
float nanf(const char*);
double norm(int count, const double* values);
float normf(int count, const float* values);
double rnorm(int count, const double* values);
float rnormf(int count, const float* values);
double norm3d(double, double, double);
float norm3df(float, float, float);
double rnorm3d(double, double, double);
float rnorm3df(float, float, float);
double norm4d(double, double, double, double);
float norm4df(float, float, float, float);
double rnorm4d(double, double, double, double);
float rnorm4df(float, float, float, float);
double fdivide(double, double);
float fdividef(float, float);

float __cosf(float);
float __exp10f(float);
float __expf(float);
float __fdividef(float, float);
float __frsqrt_rn(float);
float __log10f(float);
float __log2f(float);
float __logf(float);
float __powf(float, float);
float __saturatef(float);
void __sincosf(float, float* sine, float* cosine);
float __sinf(float);
float __tanf(float);
float __tanhf(float);

int __finite(double);
int __finitef(float);
int __isinf(double);
int __isinff(float);
int __isnan(double);
int __isnanf(float);
int __signbit(double);
int __signbitf(float);
}

float abs(float) __asm__("fabsf");
double abs(double) __asm__("fabs");
float min(float, float) __asm__("fminf");
float max(float, float) __asm__("fmaxf");
double min(double, double) __asm__("fmin");
double max(double, double) __asm__("fmax");

// clang-format off
inline double min(float x, double y) { return fmin(double(x), y); }
inline double min(double x, float y) { return fmin(x, double(y)); }
inline double max(float x, double y) { return fmax(double(x), y); }
inline double max(double x, float y) { return fmax(x, double(y)); }
inline float pow(float x, int n) { return powf(x, float(n)); }
// clang-format on

template <class First, class Second, class Third>
__kp::If<__is_arithmetic(First) && __is_arithmetic(Second) && __is_arithmetic(Third), double> fma(
    First x, Second y, Third z) {
  return fma(double(x), double(y), double(z));
}

__KP_END_DEVICE

namespace std {
// clang-format off
__KP_STANDARD_UNARY(__KP_STANDARD)
__KP_STANDARD_BINARY(__KP_STANDARD)
__KP_STANDARD(fma) __KP_STANDARD(frexp) __KP_STANDARD(ilogb) __KP_STANDARD(ldexp)
__KP_STANDARD(llrint) __KP_STANDARD(llround) __KP_STANDARD(lrint) __KP_STANDARD(lround)
__KP_STANDARD(modf) __KP_STANDARD(nan) __KP_STANDARD(remquo) __KP_STANDARD(scalbln)
__KP_STANDARD(scalbn)
using ::abs, ::labs, ::llabs, ::isfinite, ::isinf, ::isnan, ::signbit;
// clang-format on
}  // namespace std
