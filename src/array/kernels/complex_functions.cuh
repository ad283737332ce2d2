#pragma once

// Elementary functions of a complex number, with C's branch cuts. The inverse functions follow
// Kahan, "Branch Cuts for Complex Elementary Functions" (1987).
//
// Single precision goes through these too. Each real function is called from many places, so it is
// kept out of line.

#include "numbers.cuh"

namespace kp::arrays::complex_functions {

using Z = complex128;

constexpr double ln2 = 0.693147180559945309417;
constexpr double ln10 = 2.302585092994045684018;
constexpr double half_pi = 1.570796326794896619231;

inline __device__ KP_RARE double modulus(double x, double y) {
  return hypot(x, y);
}

inline __device__ KP_RARE double angle(double y, double x) {
  return atan2(y, x);
}

inline __device__ KP_RARE double real_log(double x) {
  return ::log(x);
}

inline __device__ KP_RARE double real_log1p(double x) {
  return ::log1p(x);
}

inline __device__ KP_RARE double real_exp(double x) {
  return ::exp(x);
}

inline __device__ KP_RARE double real_expm1(double x) {
  return ::expm1(x);
}

inline __device__ KP_RARE double real_asinh(double x) {
  return ::asinh(x);
}

inline __device__ KP_RARE Z unit_circle(double angle) {
  Z z;
  sincos(angle, &z.im, &z.re);
  return z;
}

inline __device__ Z times_i(Z z) {
  return {-z.im, z.re};
}

inline __device__ Z over_i(Z z) {
  return {z.im, -z.re};
}

/// A product in which an exact zero wins over an infinity or a NaN.
inline __device__ double scaled(double factor, double x) {
  if (factor == 0 || x == 0) {
    return copysign(0.0, factor) * copysign(1.0, x);
  }
  return factor * x;
}

/// `direction` times e^x, which may be finite where e^x is not.
inline __device__ Z grown(Z direction, double x) {
  const bool large = x > 700;
  const double factor = real_exp(large ? x / 2 : x);
  const double again = large ? factor : 1;
  return {scaled(again, scaled(factor, direction.re)), scaled(again, scaled(factor, direction.im))};
}

inline __device__ KP_RARE Z sqrt(Z z) {
  if (isinf(z.im)) {
    return {infinity(), z.im};
  }
  const double scale = fmax(fabs(z.re), fabs(z.im)) > 1 ? 0.5 : 0x1p60;
  const double x = fabs(z.re) * scale * scale;
  const double larger = ::sqrt((x + modulus(x, z.im * scale * scale)) / 2) / scale;
  const double smaller = larger == 0 ? 0 : fabs(z.im) / larger / 2;
  if (isinf(z.re) && is_nan(z.im)) {
    return z.re > 0 ? z : Z(z.im, copysign(infinity(), z.im));
  }
  return z.re < 0 ? Z(smaller, copysign(larger, z.im)) : Z(larger, copysign(smaller, z.im));
}

inline __device__ Z exp(Z z) {
  const Z result = grown(unit_circle(z.im), z.re);
  return z.re == infinity() && !isfinite(z.im) ? Z(z.re, result.im) : result;
}

inline __device__ Z expm1(Z z) {
  const double half_sine = unit_circle(z.im / 2).im;
  const Z direction = unit_circle(z.im);
  return {real_expm1(z.re) * direction.re - 2 * half_sine * half_sine,
          real_exp(z.re) * direction.im};
}

inline __device__ KP_RARE Z log(Z z) {
  const double larger = maximum(fabs(z.re), fabs(z.im));
  const double smaller = minimum(fabs(z.re), fabs(z.im));
  const double phase = angle(z.im, z.re);
  if (larger > 0.7 && larger < 1.5) {
    return {real_log1p(fma(smaller, smaller, (larger - 1) * (larger + 1))) / 2, phase};
  }
  const int shift = larger > 1e300 ? -1 : (larger < 1e-300 ? 60 : 0);
  const double scale = shift < 0 ? 0.5 : double(1ull << shift);
  return {real_log(modulus(z.re * scale, z.im * scale)) - shift * ln2, phase};
}

inline __device__ Z log1p(Z z) {
  if (fabs(z.re) < 0.5 && fabs(z.im) < 0.5) {
    return {real_log1p(z.re * (2 + z.re) + z.im * z.im) / 2, angle(z.im, 1 + z.re)};
  }
  return log(Z(z.re + 1, z.im));
}

/// cosh(z), or sinh(z) if `odd`.
inline __device__ KP_RARE Z hyperbolic(Z z, bool odd) {
  const Z direction = unit_circle(z.im);
  const double sign = copysign(1.0, z.re);
  if (fabs(z.re) > 20) {
    const Z half = {direction.re * (odd ? sign : 1) / 2, direction.im * (odd ? 1 : sign) / 2};
    return grown(half, fabs(z.re));
  }
  const double excess = real_expm1(fabs(z.re));
  const double sinh = sign * (excess + excess / (excess + 1)) / 2;
  const double cosh = 1 + excess * excess / (2 * (excess + 1));
  return {scaled(odd ? sinh : cosh, direction.re), scaled(odd ? cosh : sinh, direction.im)};
}

inline __device__ KP_RARE Z tanh(Z z) {
  const Z direction = unit_circle(z.im);
  if (fabs(z.re) > 20) {
    const double decay = real_exp(-2 * fabs(z.re));
    return {copysign(1.0, z.re), scaled(4 * decay, direction.re * direction.im)};
  }
  const double sinh = hyperbolic(Z(z.re), true).re;
  const double denominator = sinh * sinh + direction.re * direction.re;
  return {sinh * ::sqrt(1 + sinh * sinh) / denominator,
          scaled(1 / denominator, direction.re * direction.im)};
}

/// Past this, 1 is lost beside z squared, and the inverse functions are logarithms.
inline __device__ bool is_far(Z z) {
  return fabs(z.re) > 1e150 || fabs(z.im) > 1e150;
}

/// asin(z), or acos(z) if `complement`.
inline __device__ KP_RARE Z inverse_sine(Z z, bool complement) {
  if (is_far(z)) {
    const double height = copysign(log(z).re + ln2, z.im);
    return complement ? Z(angle(fabs(z.im), z.re), -height) : Z(angle(z.re, fabs(z.im)), height);
  }
  const Z below = sqrt(Z(1 - z.re, -z.im));
  const Z above = sqrt(Z(1 + z.re, z.im));
  const double height = real_asinh(below.re * above.im - below.im * above.re);
  return complement ? Z(2 * angle(below.re, above.re), -height)
                    : Z(angle(z.re, below.re * above.re - below.im * above.im), height);
}

inline __device__ Z acosh(Z z) {
  const Z turned = inverse_sine(z, true);
  return {fabs(turned.im), copysign(turned.re, z.im)};
}

inline __device__ KP_RARE Z atanh(Z z) {
  const double x = fabs(z.re);
  if (is_far(z)) {
    const double radius = modulus(x / 2, z.im / 2);
    const double inverse = isinf(radius) ? 0 : x / 4 / radius / radius;
    return {copysign(inverse, z.re), is_nan(z.im) ? z.im : copysign(half_pi, z.im)};
  }
  const double distance = modulus(1 - x, z.im);
  const double magnitude = distance < 1e-150 ? (ln2 - real_log(distance)) / 2
                                             : real_log1p(4 * x / distance / distance) / 4;
  return {copysign(magnitude, z.re), angle(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2};
}

inline __device__ KP_RARE Z pow(Z base, Z exponent) {
  if (exponent == Z(0)) {
    return 1;
  }
  if (base == Z(0)) {
    const double undefined = infinity() - infinity();
    return exponent.re > 0 ? Z(0) : Z(undefined, undefined);
  }
  if (exponent.im != 0 || fabs(exponent.re) >= 100 || exponent.re != rint(exponent.re)) {
    return exp(exponent * log(base));
  }
  // Small whole powers are exact where they can be.
  const int count = int(fabs(exponent.re));
  Z result = base;
  for (int bit = 30 - __clz(count); bit >= 0; --bit) {
    result = result * result;
    result = (count >> bit) % 2 != 0 ? result * base : result;
  }
  return exponent.re < 0 ? Z(1) / result : result;
}

}  // namespace kp::arrays::complex_functions
