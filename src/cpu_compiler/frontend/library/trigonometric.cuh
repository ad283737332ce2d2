// The circular functions and their inverses.
#pragma once

#include "fits.cuh"
#include "libc.cuh"
#include "numbers.cuh"

namespace kp {

template <class Real>
constexpr Pair<Real> pi = constant<Real>(3.141592653589793, 1.2246467991473532e-16);
template <class Real>
constexpr Pair<Real> half_pi = {pi<Real>.high / 2, pi<Real>.low / 2};

/// The digits of pi/2 that follow those of `half_pi`.
template <class Real>
constexpr Real half_pi_rest = either<Real>(-1.7151244994428829e-15, -1.4973849048591698e-33);

/// Larger angles need more digits of pi than those, and go to the C library lane by lane.
template <class Real>
constexpr Real largest_quick_angle = either<Real>(0x1p16, 0x1p36);

/// quarter_turns * pi/2 + rest, with |rest| at most about pi/4.
template <class Real>
struct Angle {
  Integer<Real> quarter_turns;
  Pair<Real> rest;
};

/// Cody and Waite's reduction. Sines and cosines can afford its one unit of error.
template <class Real>
Angle<Real> reduce_angle(Real x) {
  Whole<Real> n = nearest_product(x, Real(0.6366197723675814));
  Real rest = fused(-n.real, half_pi<Real>.low, fused(-n.real, half_pi<Real>.high, x));
  return {n.integer, {mad(-n.real, half_pi_rest<Real>, rest), Real(-0.0)}};
}

/// Likewise, but keeps the rounding errors, which a tangent would magnify.
template <class Real>
Angle<Real> reduce_angle_closely(Real x) {
  Whole<Real> n = nearest_product(x, Real(0.6366197723675814));
  Pair<Real> second = two_product(-n.real, half_pi<Real>.low);
  Pair<Real> rest = two_sum(fused(-n.real, half_pi<Real>.high, x), second.high);
  return {n.integer, {rest.high, mad(-n.real, half_pi_rest<Real>, rest.low + second.low)}};
}

/// The angle pi * x. Whole turns are removed exactly, however large x is.
template <class Real>
Angle<Real> reduce_half_turns(Real x) {
  Real within_turn = x - 2 * __builtin_elementwise_trunc(x / 2);
  Whole<Real> n = nearest_product(within_turn, Real(2));
  return {n.integer, pi<Real> * mad(n.real, Real(-0.5), within_turn)};
}

template <class Real>
Real sine(Angle<Real> angle, int more_quarter_turns) {
  auto [r, low] = angle.rest;
  Real z = r * r;
  Real odd = r + mad(r * z, polynomial(Fits<Real>::sin, z), low);
  Real even = 1 + mad(z, polynomial(Fits<Real>::cos, z), -r * low);
  Bits<Real> quarters = Bits<Real>(angle.quarter_turns) + more_quarter_turns;
  Bits<Real> sign = (quarters & 2) << (8 * sizeof(Real) - 2);
  return from_bits<Real>(bits_of(pick((quarters & 1) != 0, even, odd)) ^ sign);
}

template <class Real>
Real tangent(Angle<Real> angle) {
  auto [r, low] = angle.rest;
  Real z = r * r;
  Pair<Real> t = two_sum(r, mad(r * z, polynomial(Fits<Real>::tan, z), mad(low, z, low)));
  Real q = -1 / t.high;
  Real cotangent = mad(q, mad(q, t.low, fused(q, t.high, Real(1))), q);
  return pick((angle.quarter_turns & 1) != 0, cotangent, t.high);
}

template <class Real>
bool is_huge_angle(Real x) {
  return __builtin_expect(magnitude(x) > largest_quick_angle<Real>, false);
}

template <class Real>
Real sin(Real x) {
  Real result = pick(x == 0, x, sine(reduce_angle(x), 0));
  return is_huge_angle(x) ? Real(libc::sin(x)) : result;
}

template <class Real>
Real cos(Real x) {
  Real result = sine(reduce_angle(x), 1);
  return is_huge_angle(x) ? Real(libc::cos(x)) : result;
}

template <class Real>
Real tan(Real x) {
  Real result = pick(x == 0, x, tangent(reduce_angle_closely(x)));
  return is_huge_angle(x) ? Real(libc::tan(x)) : result;
}

/// The GPU's quick sine: about 22 bits after the point near zero, and fewer further out.
inline float quick_sine(float x, int more_quarter_turns) {
  Whole<float> n = nearest_product(x, 0.63661977f);
  float r = mad(-n.real, half_pi<float>.low, mad(-n.real, half_pi<float>.high, x));
  r = clamp(r, -0.8f, 0.8f);
  return sine(Angle<float>{n.integer, {r, -0.0f}}, more_quarter_turns);
}

template <class Real>
Real sinpi(Real x) {
  Real result = sine(reduce_half_turns(x), 0);
  return pick(result == 0, with_sign(Real(0), x), result);
}

template <class Real>
Real cospi(Real x) {
  return sine(reduce_half_turns(x), 1) + 0;  // The sum turns -0 into +0.
}

/// asin(|x|) as root + tail if |x| <= 1/2, and otherwise acos(|x|) / 2.
template <class Real>
Pair<Real> small_arcsine(Real x) {
  Real a = magnitude(x);
  bool large = a > Real(0.5);
  Real z = pick(large, mad(a, Real(-0.5), Real(0.5)), a * a);
  Real root = pick(large, square_root(z), a);
  return {root, root * z * polynomial(Fits<Real>::asin, z)};
}

template <class Real>
Real asin(Real x) {
  auto [root, tail] = small_arcsine(x);
  Real folded = (half_pi<Real>.high - 2 * root) - (2 * tail - half_pi<Real>.low);
  return with_sign(pick(magnitude(x) > Real(0.5), folded, root + tail), x);
}

template <class Real>
Real acos(Real x) {
  auto [root, tail] = small_arcsine(x);
  Real middle =
      half_pi<Real>.high - (with_sign(root, x) + (with_sign(tail, x) - half_pi<Real>.low));
  Real left = pi<Real>.high - 2 * (root + (tail - half_pi<Real>.low));
  return pick(magnitude(x) > Real(0.5), pick(x > 0, 2 * (root + tail), left), middle);
}

/// atan(ratio) for a ratio between 0 and 1, or atan(1 / ratio) if `steep`.
template <class Real>
Real arctangent(Real ratio, bool steep) {
  Real z = ratio * ratio;
  Real tail = ratio * z * polynomial(Fits<Real>::atan, z);
  return pick(steep, (half_pi<Real>.high - ratio) - (tail - half_pi<Real>.low), ratio + tail);
}

template <class Real>
Real atan(Real x) {
  Real a = magnitude(x);
  return with_sign(arctangent(pick(a > 1, 1 / a, a), a > 1), x);
}

template <class Real>
Real atan2(Real y, Real x) {
  Real rise = magnitude(y);
  Real run = magnitude(x);
  bool steep = rise > run;
  Real ratio = pick(steep, run, rise) / pick(steep, rise, run);
  ratio = pick(rise == run, pick(rise == 0, Real(0), Real(1)), ratio);  // 0/0 and inf/inf.
  Real angle = arctangent(ratio, steep);
  return with_sign(pick(is_negative(x), pi<Real>.high - (angle - pi<Real>.low), angle), y);
}

}  // namespace kp
