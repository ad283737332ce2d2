// The error function, the normal distribution, and their inverses.
#pragma once

#include "exponential.cuh"

namespace kp {

/// e^(a^2) erfc(a) for a >= 0, in the form that Shepherd and Laframboise (1981) approximate.
template <class Real>
Real scaled_erfc(Real a) {
  Real bounded = clamp(a, Real(0), Real(0x1p60));
  Real reciprocal = 1 / (bounded + 4);
  Real q = (bounded - 4) * reciprocal;
  q = mad(fused(-q, bounded, fused(Real(-4), q + 1, bounded)), reciprocal, q);
  Real p = polynomial(Fits<Real>::erfcx, q);
  // (1 + p) / (1 + 2a), corrected for the rounding of both sums.
  Real factor = Real(0.5) / (a + Real(0.5));
  Real quotient = mad(p, factor, factor);
  Real residual = mad(fused(-quotient, a, Real(0.5)), Real(2), p - quotient);
  return pick(a == infinity<Real>, Real(0), mad(residual, factor, quotient));
}

template <class Real>
Real erfc(Real x) {
  Real a = magnitude(x);
  Real tail = scaled_erfc(a) * exp_pair(two_product(-a, a));
  return pick(x < 0, 2 - tail, tail);
}

template <class Real>
Real erfcx(Real x) {
  Real positive = scaled_erfc(magnitude(x));
  return pick(x < 0, exp_pair(two_product(x, x), 1) - positive, positive);
}

template <class Real>
Real erf(Real x) {
  Real a = magnitude(x);
  Real near_zero = mad(a, polynomial(Fits<Real>::erf, a * a), a);
  Real tail;
  if constexpr (is_float<Real>) {
    tail = exp2(polynomial(Fits<float>::erf_tail, clamp(a - 1, 0.0f, 3.0f)));
  } else {
    tail = erfc(a);
  }
  return with_sign(pick(a < 1, near_zero, 1 - tail), x);
}

template <class Real>
Real normcdf(Real x) {
  Real scaled = scaled_erfc(magnitude(x) * Real(0.7071067811865476));
  Real tail = scaled * exp_pair(two_product(Real(-0.5) * x, x), -1);
  return pick(x < 0, tail, 1 - tail);
}

/// erfcinv(c) for a small c, by Newton's method on log(erfc(y)), which is nearly a parabola.
__attribute__((cold, noinline)) inline double erfcinv_tail(double c) {
  if (c == 0) {
    return infinity<double>;
  }
  double depth = -log(c);
  double y = square_root(depth - 0.5 * log(3.141592653589793 * depth));
#pragma nounroll
  for (int step = 0; step < 4; ++step) {
    double scaled = scaled_erfc(y);
    y += (log(scaled) + fused(-y, y, depth)) * scaled * 0.886226925452758;
  }
  return y;
}

/// erfinv(x), given also c = 1 - |x| and 1 - x^2. Giles (2011) found the change of variable.
template <class Real>
Real inverse_erf(Real x, Real c, Real one_less_square) {
  Real w = -log(one_less_square);
  Real result = x * polynomial(Fits<Real>::erfinv, w - either<Real>(0, 3.125));
  return __builtin_expect(w > Real(6.25), false) ? with_sign(Real(erfcinv_tail(c)), x) : result;
}

template <class Real>
Real erfinv(Real x) {
  return inverse_erf(x, 1 - magnitude(x), fused(-x, x, Real(1)));
}

template <class Real>
Real erfcinv(Real c) {
  return inverse_erf(1 - c, pick(c > 1, 2 - c, c), c * (2 - c));
}

template <class Real>
Real normcdfinv(Real p) {
  return Real(-1.4142135623730951) * erfcinv(2 * p) + 0;  // The sum turns -0 into +0.
}

}  // namespace kp
