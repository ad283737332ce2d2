// The gamma function and its logarithm, in double precision for both formats. The C library's
// differ in the last bit between processors, and with them would Poisson samples.
#pragma once

#include "exponential.cuh"
#include "trigonometric.cuh"

namespace kp {

inline Pair<double> long_sum(Pair<double> a, Pair<double> b) {
  Pair<double> sum = two_sum(a.high, b.high);
  return two_sum(sum.high, sum.low + (a.low + b.low));
}

inline Pair<double> negated(Pair<double> a) {
  return {-a.high, -a.low};
}

/// Gamma(x) is Gamma(2 + t) times or over a product, where t is at most a half in magnitude.
struct NearTwo {
  Pair<double> log_gamma;  ///< Of 2 + t.
  Pair<double> product;
  bool divides;
};

/// For an x above -1/2. It takes a step for each whole number up to x.
inline NearTwo reduce_to_two(double x) {
  double whole = __builtin_elementwise_rint(x);
  double t = x - whole;
  constexpr Pair<double> slope = {0.42278433509846713, 4.942915152430645e-18};
  Pair<double> log_gamma = slope * t;
  log_gamma =
      two_sum(log_gamma.high, mad(t * t, polynomial(Fits<double>::lgamma, t), log_gamma.low));

  Pair<double> product = {pick(whole == 0, fused(x, x, x), pick(whole == 1, x, 1.0)), 0};
  for (double k = 2; k < whole; ++k) {
    product = product * (t + k);
  }
  return {log_gamma, product, whole < 2};
}

/// Stirling's series is used from here on.
constexpr double first_for_stirling = 8;

/// log |Gamma(x)|, for a finite x above -1/2 and not 0.
inline Pair<double> long_log_gamma(double x) {
  bool is_small = x < first_for_stirling;
  NearTwo reduced = reduce_to_two(pick(is_small, x, 2.0));
  Pair<double> log = long_log(pick(is_small, magnitude(reduced.product.high), x));

  Pair<double> of_product = {log.high, log.low + reduced.product.low / reduced.product.high};
  Pair<double> small =
      long_sum(reduced.log_gamma, pick(reduced.divides, negated(of_product), of_product));

  // (x - 1/2) (log(x) - 1) + (log(2 pi) - 1) / 2 + P(1 / x^2) / x
  double inverse = 1 / x;
  Pair<double> leading = long_sum(log, {-1, 0}) * (x - 0.5);
  double series = inverse * polynomial(Fits<double>::stirling, inverse * inverse);
  Pair<double> large = long_sum(leading, {0.4189385332046727, series + 1.6728209650585413e-17});
  large = pick(is_finite(leading.high), large, Pair<double>{leading.high, 0});
  return pick(is_small, small, large);
}

/// The same for any finite x that is no pole, by reflection: Gamma(x) Gamma(-x) = -pi / (x sinpi
/// x).
inline Pair<double> reflected_log_gamma(double x) {
  bool reflects = x <= -0.5;
  Pair<double> result = long_log_gamma(pick(reflects, -x, x));
  if (reflects) {
    result = long_sum(long_log(magnitude(3.141592653589793 / (x * sinpi(x)))), negated(result));
  }
  return result;
}

inline bool is_pole_of_gamma(double x) {
  return (x <= 0) & (__builtin_elementwise_trunc(x) == x);
}

inline double lgamma(double x) {
  double result = reflected_log_gamma(x).high;
  result = pick(is_pole_of_gamma(x) | (x == infinity<double>), infinity<double>, result);
  return pick(x == x, result, x);
}

inline double tgamma(double x) {
  // By the product, every factorial that a double holds exactly comes out so.
  double result;
  if (x > -0.5 && x < 24) {
    auto [log_gamma, product, divides] = reduce_to_two(x);
    double near_two = exp_pair(log_gamma);
    result =
        pick(divides, near_two / product.high, mad(near_two, product.high, near_two * product.low));
  } else {
    result = with_sign(exp_pair(reflected_log_gamma(x)), pick(x < 0, sinpi(x), 1.0));
  }

  result = pick(is_pole_of_gamma(x), not_a_number<double>, result);
  result = pick(x == 0, with_sign(infinity<double>, x), result);
  return pick((x == infinity<double>) | (x != x), x, result);
}

}  // namespace kp
