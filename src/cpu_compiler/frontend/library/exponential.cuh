// Exponentials, logarithms, powers and the hyperbolic functions.
#pragma once

#include "fits.cuh"
#include "numbers.cuh"

namespace kp {

template <class Real>
constexpr Pair<Real> log2_e = constant<Real>(1.4426950408889634, 2.0355273740931033e-17);
template <class Real>
constexpr Pair<Real> log10_e = constant<Real>(0.4342944819032518, 1.098319650216765e-17);
template <class Real>
constexpr Pair<Real> log10_2 = constant<Real>(0.3010299956639812, -2.8037281277851704e-18);
template <class Real>
constexpr Pair<Real> ln_10 = constant<Real>(2.302585092994046, -2.1707562233822494e-16);

/// The high part ends in enough zeros that its product with any exponent is exact.
template <class Real>
constexpr Pair<Real> ln_2 = {either<Real>(0x1.62e4p-1, 0x1.62e42feep-1),
                             either<Real>(1.4286068203094173e-6, 1.9082149292705877e-10)};

/// Beyond this, e^x is zero or infinite.
template <class Real>
constexpr Real exp_limit = either<Real>(110, 750);

/// e^x = 2^n (1 + r + tail).
template <class Real>
struct Exponential {
  Integer<Real> n;
  Real r;
  Real tail;
};

template <class Real>
Exponential<Real> split_exp(Pair<Real> x) {
  Real high = clamp(x.high, -exp_limit<Real>, exp_limit<Real>);
  Real low = pick(magnitude(x.high) < exp_limit<Real>, x.low, Real(0));
  Whole<Real> n = nearest_product(high, log2_e<Real>.high);
  Pair<Real> r =
      ordered_sum(mad(n.real, -ln_2<Real>.high, high), mad(n.real, -ln_2<Real>.low, low));
  return {n.integer, r.high, mad(r.high * r.high, polynomial(Fits<Real>::exp, r.high), r.low)};
}

/// 2^shift e^x, for an argument known to twice the precision.
template <class Real>
Real exp_pair(Pair<Real> x, int shift = 0) {
  Exponential<Real> e = split_exp(x);
  return scale(1 + (e.r + e.tail), e.n + shift);
}

template <class Real>
Real exp(Real x) {
  x = clamp(x, -exp_limit<Real>, exp_limit<Real>);
  Whole<Real> n = nearest_product(x, log2_e<Real>.high);
  Real r = mad(n.real, -ln_2<Real>.low, mad(n.real, -ln_2<Real>.high, x));
  return scale(1 + mad(r * r, polynomial(Fits<Real>::exp, r), r), n.integer);
}

template <class Real>
Real exp2(Real x) {
  constexpr Real limit = either<Real>(160, 1100);
  x = clamp(x, -limit, limit);
  Whole<Real> n = nearest_product(x, Real(1));
  Real r = x - n.real;
  return scale(mad(r, polynomial(Fits<Real>::exp2, r), Real(1)), n.integer);
}

template <class Real>
Real exp10(Real x) {
  return exp_pair(ln_10<Real> * x);
}

template <class Real>
Real expm1(Real x) {
  Exponential<Real> e = split_exp(Pair<Real>{clamp(x, Real(-50), either<Real>(89, 710)), 0});
  // Half of the result is formed first, because 2^n itself may not be finite.
  Real half_power = power_of_two<Real>(e.n - 1);
  Real half = mad(half_power, e.tail, mad(half_power, e.r, half_power - Real(0.5)));
  return pick(magnitude(x) < Real(0x1p-60), x, 2 * half);
}

/// A positive x = 2^exponent (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
template <class Real>
struct Normalised {
  Real exponent;
  Real f;
};

template <class Real>
Normalised<Real> normalise(Real x) {
  constexpr int fraction_bits = Format<Real>::fraction_bits;
  bool tiny = x < Format<Real>::smallest_normal;
  Bits<Real> root_half = bits_of(Real(0.7071067811865476));
  Bits<Real> moved =
      bits_of(x * pick(tiny, Real(0x1p60), Real(1))) + (bits_of(Real(1)) - root_half);
  Real fraction = from_bits<Real>((moved & ((Bits<Real>(1) << fraction_bits) - 1)) + root_half);
  int exponent = int(moved >> fraction_bits) - Format<Real>::bias;
  return {Real(exponent) - pick(tiny, Real(60), Real(0)), fraction - 1};
}

/// log(1 + f) - f, from the series of 2 atanh(f / (2 + f)).
template <class Real>
Real log_correction(Real f) {
  Real s = f / (2 + f);
  Real z = s * s;
  Real half_square = Real(0.5) * f * f;
  return mad(s, mad(z, polynomial(Fits<Real>::log, z), half_square), -half_square);
}

/// Replaces `result` where x is not a positive finite number.
template <class Real>
Real log_or_special(Real x, Real result) {
  result = pick(x == infinity<Real>, x, result);
  result = pick(x == 0, -infinity<Real>, result);
  return pick(x >= 0, result, not_a_number<Real>);
}

/// log(x) + extra, for a small `extra`.
template <class Real>
Real log_plus(Real x, Real extra) {
  auto [exponent, f] = normalise(x);
  Real small = mad(exponent, ln_2<Real>.low, log_correction(f) + extra);
  return log_or_special(x, mad(exponent, ln_2<Real>.high, f + small));
}

template <class Real>
Real log(Real x) {
  return log_plus(x, Real(-0.0));
}

template <class Real>
Real log1p(Real x) {
  Pair<Real> sum = two_sum(Real(1), x);
  return pick(magnitude(x) < Real(0x1p-60), x, log_plus(sum.high, sum.low / sum.high));
}

template <class Real>
Real log2(Real x) {
  auto [exponent, f] = normalise(x);
  Real small = mad(log_correction(f), log2_e<Real>.high, f * log2_e<Real>.low);
  return log_or_special(x, exponent + fused(f, log2_e<Real>.high, small));
}

template <class Real>
Real log10(Real x) {
  auto [exponent, f] = normalise(x);
  Pair<Real> whole = log10_2<Real> * exponent;
  Pair<Real> part = log10_e<Real> * f;
  Pair<Real> sum = ordered_sum(whole.high, part.high);
  Real small = mad(log_correction(f), log10_e<Real>.high, whole.low + part.low + sum.low);
  return log_or_special(x, sum.high + small);
}

/// x^y for x >= 0. A double has room for all the bits that a float's logarithm needs.
inline float positive_pow(float x, float y) {
  auto [exponent, narrow_f] = normalise(x);
  double f = narrow_f;
  double s = f / (2 + f);
  double log_fraction = s * mad(s * s, polynomial(Fits<double>::short_log, s * s), 2.0);
  double log2_x =
      log_or_special<double>(x, mad<double>(log_fraction, log2_e<double>.high, exponent));
  double power = clamp(y * log2_x, -160.0, 160.0);
  Whole<double> n = nearest_product(power, 1.0);
  double r = (power - n.real) * 0.6931471805599453;
  double tail = float(r * r) * polynomial(Fits<float>::exp, float(r));
  return float((1 + r + tail) * power_of_two<double>(n.integer));
}

/// A logarithm that is good to 64 bits.
inline Pair<double> long_log(double x) {
  auto [exponent, f] = normalise(x);
  Pair<double> divisor = ordered_sum(2.0, f);
  double reciprocal = 1 / divisor.high;
  double s = f * reciprocal;
  double s_low = mad(-s, divisor.low, fused(-s, divisor.high, f)) * reciprocal;

  Pair<double> square = two_product(s, s);
  Pair<double> cube = square * s;
  Pair<double> second = constant<double>(2.0 / 3, 3.700743415417188e-17) * cube.high;
  double rest = cube.high * square.high * polynomial(Fits<double>::long_log, square.high);
  rest += mad(cube.low, 2.0 / 3, second.low) + 2 * s_low / (1 - square.high);

  Pair<double> first = ordered_sum(exponent * ln_2<double>.high, 2 * s);
  Pair<double> sum = ordered_sum(first.high, second.high);
  Pair<double> log_x =
      ordered_sum(sum.high, mad(exponent, ln_2<double>.low, rest + first.low + sum.low));
  log_x.high = log_or_special(x, log_x.high);
  return log_x;
}

/// x^y for x >= 0.
inline double positive_pow(double x, double y) {
  return exp_pair(long_log(x) * y);
}

template <class Real>
Real pow(Real x, Real y) {
  if (y == 2) {  // Very often a constant, and then the rest vanishes.
    return x * x;
  }
  Real base = magnitude(x);
  Real result = pick((base == 1) & (y == y), base, positive_pow(base, y));
  bool whole = __builtin_elementwise_trunc(y) == y;
  bool odd = whole & (__builtin_elementwise_trunc(y / 2) != y / 2);
  result = pick(odd, with_sign(result, x), result);
  result = pick((x < 0) & is_finite(x) & !whole, not_a_number<Real>, result);
  return pick((x == 1) | (y == 0), Real(1), result);
}

template <class Real>
Real sinh(Real x) {
  Real half = exp_pair(Pair<Real>{magnitude(x), 0}, -1);
  Real near_zero = mad(x * x * x, polynomial(Fits<Real>::sinh, x * x), x);
  return with_sign(pick(magnitude(x) < 1, near_zero, half - Real(0.25) / half), x);
}

template <class Real>
Real cosh(Real x) {
  Real half = exp_pair(Pair<Real>{magnitude(x), 0}, -1);
  return half + Real(0.25) / half;
}

template <class Real>
Real tanh(Real x) {
  Real near_zero = mad(x * x * x, polynomial(Fits<Real>::tanh, x * x), x);
  Real elsewhere = 1 - 2 / (exp(2 * magnitude(x)) + 1);
  return with_sign(pick(magnitude(x) < Real(0.7), near_zero, elsewhere), x);
}

/// Above this, x^2 + 1 is x^2, and the inverse hyperbolic functions are log(2x).
constexpr float hyperbolic_limit = 0x1p28f;

template <class Real>
Real asinh(Real x) {
  Real a = magnitude(x);
  bool large = a > hyperbolic_limit;
  Real result = log1p(pick(large, a - 1, a + a * a / (1 + square_root(mad(a, a, Real(1))))));
  return with_sign(result + pick(large, Real(0.6931471805599453), Real(0)), x);
}

template <class Real>
Real acosh(Real x) {
  Real t = x - 1;
  bool large = x > hyperbolic_limit;
  Real result = log1p(pick(large, t, t + square_root(mad(t, t, 2 * t))));
  result += pick(large, Real(0.6931471805599453), Real(0));
  return pick(x >= 1, result, not_a_number<Real>);
}

template <class Real>
Real atanh(Real x) {
  Real a = magnitude(x);
  Real result = Real(0.5) * log1p(mad(2 * a, a / (1 - a), 2 * a));
  return pick(a <= 1, with_sign(result, x), not_a_number<Real>);
}

}  // namespace kp
