// The modified Bessel functions I0 and I1, which the C library lacks.
#pragma once

#include "exponential.cuh"

namespace kp {

/// The power series. Its terms are carried as pairs, because each is made from the one before.
inline double bessel_series(int order, double x) {
  Pair<double> term = {order == 0 ? 1 : x / 2, 0};
  Pair<double> sum = term;
  for (int k = 1; term.high > sum.high * 0x1p-58; ++k) {
    Pair<double> dividend = term * (x / 2) * (x / 2);
    double divisor = k * (k + order);
    term.high = dividend.high / divisor;
    term.low = (fused(-term.high, divisor, dividend.high) + dividend.low) / divisor;
    Pair<double> added = two_sum(sum.high, term.high);
    sum = {added.high, sum.low + term.low + added.low};
  }
  return sum.high + sum.low;
}

/// Hankel's expansion for large x.
inline double bessel_expansion(int order, double x) {
  double sum = 1;
  for (int k = 20; k > 0; --k) {
    sum = mad(sum, ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * x), 1.0);
  }
  // e^x alone overflows before the result does.
  return exp_pair(Pair<double>{x, 0}, -8) * (sum / square_root(6.283185307179586 * x)) * 256;
}

__attribute__((cold, noinline)) inline double modified_bessel(int order, double x) {
  double a = magnitude(x);
  double result = a;
  if (a < 25) {
    result = bessel_series(order, a);
  } else if (is_finite(a)) {
    result = bessel_expansion(order, clamp(a, 25.0, 720.0));
  }
  return order == 0 ? result : with_sign(result, x);
}

}  // namespace kp
