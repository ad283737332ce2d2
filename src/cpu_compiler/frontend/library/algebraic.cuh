// Roots, norms, remainders, and the functions that take a number apart.
#pragma once

#include "libc.cuh"
#include "numbers.cuh"

namespace kp {

template <class Real>
Real ldexp(Real x, int n) {
  if constexpr (is_float<Real>) {
    return float(x * power_of_two<double>(clamp(n, -300, 300)));
  } else {
    // The odd part goes first, so that only the last step that changes anything can round.
    n = clamp(n, -2200, 2200);
    int last = clamp(n, -1022, 1023);
    int middle = clamp(n - last, -1022, 1023);
    int first = n - last - middle;
    return x * power_of_two<double>(first) * power_of_two<double>(middle) *
           power_of_two<double>(last);
  }
}

/// x = fraction * 2^exponent, as `frexp` gives them.
template <class Real>
struct Parts {
  Real fraction;
  int exponent;
};

template <class Real>
Parts<Real> take_apart(Real x) {
  constexpr int fraction_bits = Format<Real>::fraction_bits;
  bool tiny = magnitude(x) < Format<Real>::smallest_normal;
  Bits<Real> bits = bits_of(x * pick(tiny, Real(0x1p60), Real(1)));
  Bits<Real> field = bits & bits_of(infinity<Real>);
  int exponent = int(field >> fraction_bits) - (Format<Real>::bias - 1) - pick(tiny, 60, 0);
  bool ordinary = is_finite(x) & (x != 0);
  return {pick(ordinary, from_bits<Real>(bits - field + bits_of(Real(0.5))), x),
          pick(ordinary, exponent, 0)};
}

template <class Real>
Real frexp(Real x, int* exponent) {
  Parts<Real> parts = take_apart(x);
  *exponent = parts.exponent;
  return parts.fraction;
}

template <class Real>
int ilogb(Real x) {
  int exponent = pick(is_finite(x), take_apart(x).exponent - 1, __INT_MAX__);
  return pick(magnitude(x) > 0, exponent, -__INT_MAX__ - 1);
}

template <class Real>
Real logb(Real x) {
  Real exponent = pick(is_finite(x), Real(take_apart(x).exponent - 1), magnitude(x));
  return pick(x == 0, -infinity<Real>, exponent);
}

template <class Real>
Real modf(Real x, Real* whole) {
  *whole = __builtin_elementwise_trunc(x);
  return with_sign(pick(magnitude(x) == infinity<Real>, Real(0), x - *whole), x);
}

/// Halves go away from zero.
template <class Real>
Real round(Real x) {
  constexpr Real below_half = either<Real>(0x1.fffffep-2, 0x1.fffffffffffffp-2);
  return __builtin_elementwise_trunc(x + with_sign(below_half, x));
}

/// The next number up or down. Infinities step inward only, and x is not NaN.
template <class Real>
Real neighbour(Real x, bool up) {
  Bits<Real> stepped = bits_of(x) + pick<Bits<Real>>(up == (x > 0), 1, -1);
  return from_bits<Real>(pick(x == 0, pick<Bits<Real>>(up, 1, sign_bit<Real> + 1), stepped));
}

template <class Real>
Real nextafter(Real x, Real y) {
  return pick(__builtin_isunordered(x, y) != 0, x + y, pick(x == y, y, neighbour(x, y > x)));
}

template <class Real>
Real fdim(Real x, Real y) {
  return pick(x <= y, Real(0), x - y);
}

template <class Real>
Real fmod(Real x, Real y) {
  Real a = magnitude(x);
  Real b = magnitude(y);
  Real quotient = __builtin_elementwise_trunc(a / b);
  // Division may have rounded up to a whole number, and then the difference is negative.
  Real rest = fused(-quotient, b, a);
  rest = with_sign(pick(rest < 0, rest + b, rest), x);
  bool quick = (quotient < either<Real>(0x1p23, 0x1p52)) & is_finite(b);
  return __builtin_expect(quick, true) ? rest : Real(libc::fmod(x, y));
}

/// a^(-1/3) to about half of the precision or better, for a normal a > 0.
template <class Real>
Real rough_rcbrt(Real a) {
  // A third of the exponent field, negated, is within 4%. Each Newton step squares the error.
  constexpr int shift = 8 * sizeof(Real) - 32;
  constexpr u32 offset =
      u32((Format<Real>::bias - 0.0496) * 4 / 3 * (1 << (Format<Real>::fraction_bits - shift)));
  Real r = from_bits<Real>(Bits<Real>(offset - u32(bits_of(a) >> shift) / 3) << shift);
#pragma unroll
  for (int step = 0; step < (is_float<Real> ? 2 : 3); ++step) {
    r = mad(mad(-a * r, r * r, Real(1)), r * Real(1.0 / 3), r);
  }
  return r;
}

/// A power of two whose cube brings a to where no step of a cube root overflows or underflows.
template <class Real>
Real cube_root_scale(Real a) {
  return pick(a < 1, Real(0x1p20), Real(0x1p-20));
}

template <class Real>
Real cbrt(Real x) {
  Real factor = cube_root_scale(magnitude(x));
  Real a = magnitude(x) * (factor * factor * factor);
  Real r = rough_rcbrt(a);
  Real root = a * r * r;
  root = mad(fused(root * root, -root, a), r * r * Real(1.0 / 3), root);
  return pick(is_finite(x) & (x != 0), with_sign(root / factor, x), x);
}

template <class Real>
Real rcbrt(Real x) {
  Real factor = cube_root_scale(magnitude(x));
  Real a = magnitude(x) * (factor * factor * factor);
  Real r = rough_rcbrt(a);
  r = mad(fused(-a * r, r * r, Real(1)), r * Real(1.0 / 3), r);
  return pick(is_finite(x) & (x != 0), with_sign(r * factor, x), 1 / x);
}

/// The length of a vector, or its reciprocal, with no overflow or underflow on the way.
template <bool Reciprocal, class Real>
Real length(int count, const Real* values) {
  Real largest = 0;
  for (int i = 0; i < count; ++i) {
    largest = pick(magnitude(values[i]) > largest, magnitude(values[i]), largest);
  }
  double factor = 1;
  if constexpr (!is_float<Real>) {
    factor = pick(largest > 0x1p300, 0x1p-600, pick(largest < 0x1p-300, 0x1p600, 1.0));
  }
  double sum = 0;
  for (int i = 0; i < count; ++i) {
    sum = mad(values[i] * factor, values[i] * factor, sum);
  }
  sum = pick(is_finite(largest), sum, infinity<double>);  // Infinity wins over NaN.
  double root = square_root(sum);
  if constexpr (!Reciprocal) {
    return Real(root / factor);
  }
  double r = 1 / root;
  double refined = mad(fused(-sum * r, r, 1.0), 0.5 * r, r);
  return Real(pick(refined == refined, refined, r) * factor);
}

template <bool Reciprocal, class Real, class... More>
Real length_of(Real first, More... more) {
  const Real values[] = {first, more...};
  return length<Reciprocal>(1 + sizeof...(More), values);
}

}  // namespace kp
