#pragma once

// From uniform numbers to other distributions, with the same bits on every device.
//
// The devices' own log, exp and sincos differ in the last place. These use only operations that
// IEEE 754 rounds correctly, and the pack is built to fuse a product and a sum only in `fma`.

#include "draw.hpp"
#include "numbers.cuh"

namespace kp::arrays::reproducible {

constexpr double pi = 3.14159265358979323846;
/// The natural logarithm of 2, in a part with few digits and the rest.
constexpr double ln2_high = 0.693359375;
constexpr double ln2_low = -2.121944400546905827679e-4;

template <class Real>
constexpr bool is_wide = sizeof(Real) == 8;

/// The polynomial with these coefficients, the constant one first.
template <class Real, class... Higher>
__device__ Real polynomial(Real x, double constant, Higher... higher) {
  if constexpr (sizeof...(Higher) == 0) {
    return Real(constant);
  } else {
    return fma(x, polynomial(x, higher...), Real(constant));
  }
}

template <int N>
constexpr double factorial = N * factorial<N - 1>;
template <>
constexpr double factorial<0> = 1;

/// The sum of x^k / (First + k * Step)! over the first `Terms` values of k.
template <int Terms, int First, int Step, class Real>
__device__ Real factorial_series(Real x) {
  constexpr Real coefficient = 1 / factorial<First>;
  if constexpr (Terms == 1) {
    return coefficient;
  } else {
    return fma(x, factorial_series<Terms - 1, First + Step, Step>(x), coefficient);
  }
}

// A GPU divides and takes roots by refining an estimate, and branches to other code for operands
// near the ends of the range. Ours never are, so these two are the refinement alone. They round
// correctly all the same.

/// For `b` between 1 and 4, and `a` 0 or between 2^-24 and 1 in magnitude.
template <class Real>
__device__ Real quotient(Real a, Real b) {
#ifndef __KERNELPACK_CPU__
  if constexpr (!is_wide<Real>) {
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(b));
    inverse = fma(inverse, fma(-b, inverse, 1.0f), inverse);
    const float estimate = a * inverse;
    return fma(inverse, fma(-b, estimate, a), estimate);
  }
#endif
  return a / b;
}

/// For `x` 0 or between 2^-24 and 2^8.
template <class Real>
__device__ Real root(Real x) {
#ifndef __KERNELPACK_CPU__
  if constexpr (!is_wide<Real>) {
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(fmax(x, 0x1p-60f)));
    const float estimate = x * inverse;
    return fma(fma(-estimate, estimate, x), 0.5f * inverse, estimate);
  }
#endif
  return sqrt(x);
}

/// For a positive, normal `x`.
template <class Real>
__device__ Real log(Real x) {
  // x is 2^exponent times a number between the square roots of 1/2 and 2.
  int exponent;
  if constexpr (is_wide<Real>) {
    exponent = (__double2hiint(x) - 0x3fe6a09e) >> 20;
    x = __hiloint2double(__double2hiint(x) - exponent * (1 << 20), __double2loint(x));
  } else {
    exponent = (__float_as_int(x) - 0x3f3504f3) >> 23;
    x = __int_as_float(__float_as_int(x) - exponent * (1 << 23));
  }
  const Real s = quotient(x - 1, x + 1);
  const Real series = is_wide<Real>
                          ? polynomial(s * s, 2.0, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11,
                                       2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21)
                          : polynomial(s * s, 2.0, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9);
  return fma(Real(exponent), Real(ln2_high + ln2_low), s * series);
}

template <class Real>
__device__ Real power_of_two(int exponent) {
  return is_wide<Real> ? Real(__hiloint2double((exponent + 1023) << 20, 0))
                       : Real(__int_as_float((exponent + 127) << 23));
}

template <class Real>
__device__ Real exp(Real x) {
  const Real bound = is_wide<Real> ? 800 : 120;
  x = minimum(maximum(x, -bound), bound);
  const Real whole = rint(x * Real(1 / (ln2_high + ln2_low)));
  const Real rest = fma(whole, Real(-ln2_low), fma(whole, Real(-ln2_high), x));
  const Real series = factorial_series<(is_wide<Real> ? 14 : 8), 0, 1>(rest);
  // In two steps, to reach the results that overflow or are subnormal.
  const int half = int(whole) >> 1;
  return series * power_of_two<Real>(half) * power_of_two<Real>(int(whole) - half);
}

/// The point of the unit circle at `turns` times 2 pi.
template <class Real>
__device__ Complex<Real> unit_circle(Real turns) {
  // Adding this rounds to a whole number of quarter turns, which the low bits then hold.
  constexpr Real rounder = is_wide<Real> ? 0x1.8p52 : 0x1.8p23;
  const Real shifted = fma(turns, Real(4), rounder);
  const Real x = fma(turns, Real(4), rounder - shifted) * Real(pi / 2);
  const Real cosine = factorial_series<(is_wide<Real> ? 9 : 5), 0, 2>(-x * x);
  const Real sine = x * factorial_series<(is_wide<Real> ? 9 : 5), 1, 2>(-x * x);
  const int quadrant = bit_cast<int>(shifted);
  const Real re = (quadrant & 1) != 0 ? -sine : cosine;
  const Real im = (quadrant & 1) != 0 ? cosine : sine;
  return {(quadrant & 2) != 0 ? -re : re, (quadrant & 2) != 0 ? -im : im};
}

/// Turns two uniform numbers in (0, 1] into two normal ones, in the order that cuRAND has them.
template <class Real>
__device__ void box_muller(Real& first, Real& second) {
  const Real radius = root(fabs(2 * log(first)));
  const Complex<Real> direction = unit_circle(second);
  first = radius * direction.im;
  second = radius * direction.re;
}

/// The normal quantile, for `p` and `1 - p` above 2^-36: Wichura's algorithm AS 241 (1988).
inline __device__ double normal_quantile(double p) {
  const double q = p - 0.5;
  if (fabs(q) <= 0.425) {
    const double r = 0.180625 - q * q;
    return q *
           polynomial(r, 3.3871328727963666080, 133.14166789178437745, 1971.5909503065514427,
                      13731.693765509461125, 45921.953931549871457, 67265.770927008700853,
                      33430.575583588128105, 2509.0809287301226727) /
           polynomial(r, 1.0, 42.313330701600911252, 687.18700749205790830, 5394.1960214247511077,
                      21213.794301586595867, 39307.895800092710610, 28729.085735721942674,
                      5226.4952788528545610);
  }
  const double r = sqrt(-log(q < 0 ? p : 1 - p)) - 1.6;
  const double tail =
      polynomial(r, 1.42343711074968357734, 4.63033784615654529590, 5.76949722146069140550,
                 3.64784832476320460504, 1.27045825245236838258, 0.241780725177450611770,
                 0.0227238449892691845833, 7.74545014278341407640e-4) /
      polynomial(r, 1.0, 2.05319162663775882187, 1.67638483018380384940, 0.689767334985100004550,
                 0.148103976427480074590, 0.0151986665636164571966, 5.47593808499534494600e-4,
                 1.05075007164441684324e-9);
  return copysign(tail, q);
}

/// The smallest count whose cumulative probability reaches `p`.
inline __device__ int64 poisson_quantile(const Draw& draw, double p) {
  int first = 0;
#pragma unroll 1
  for (int count = draw.counts; count > 1; count -= count / 2) {
    first += draw.cumulative[first + count / 2 - 1] < p ? count / 2 : 0;
  }
  return draw.lowest + first;
}

/// From standard uniform or normal values to the distribution that was asked for.
template <class Real, int Count>
__device__ void shape(const Draw& draw, Real (&values)[Count]) {
#pragma unroll
  for (Real& value : values) {
    value = fma(Real(draw.scale), value, Real(draw.shift));
  }
  if (draw.distribution == Distribution::log_normal) {
#pragma unroll
    for (Real& value : values) {
      value = exp(value);
    }
  }
}

}  // namespace kp::arrays::reproducible
