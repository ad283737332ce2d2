// What the maths functions share: the two formats, exact arithmetic and polynomials.
#pragma once

/// Defines one of the library's functions by an expression.
#define KP_FUNCTION(Result, name, parameters, expression) \
  extern "C" Result name parameters {                     \
    return Result(expression);                            \
  }

namespace kp {

using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

template <class Real>
struct Format;

template <>
struct Format<float> {
  using Bits = u32;
  using Integer = int;
  static constexpr int fraction_bits = 23;
  static constexpr int bias = 127;
  static constexpr float smallest_normal = 0x1p-126f;
};

template <>
struct Format<double> {
  using Bits = u64;
  using Integer = i64;
  static constexpr int fraction_bits = 52;
  static constexpr int bias = 1023;
  static constexpr double smallest_normal = 0x1p-1022;
};

template <class Real>
using Bits = typename Format<Real>::Bits;

template <class Real>
using Integer = typename Format<Real>::Integer;

template <class Real>
constexpr bool is_float = sizeof(Real) == 4;

template <class Real>
constexpr Real infinity = __builtin_inff();

template <class Real>
constexpr Real not_a_number = __builtin_bit_cast(Real, ~Bits<Real>(0) >> 1);

template <class Real>
constexpr Bits<Real> sign_bit = Bits<Real>(1) << (8 * sizeof(Real) - 1);

/// Chooses the constant that suits the format.
template <class Real>
constexpr Real either(double for_float, double for_double) {
  return Real(is_float<Real> ? for_float : for_double);
}

template <class Real>
Bits<Real> bits_of(Real x) {
  return __builtin_bit_cast(Bits<Real>, x);
}

template <class Real>
Real from_bits(Bits<Real> bits) {
  return __builtin_bit_cast(Real, bits);
}

template <class Real>
Real magnitude(Real x) {
  return __builtin_elementwise_abs(x);
}

template <class Real>
Real with_sign(Real x, Real sign) {
  return __builtin_elementwise_copysign(x, sign);
}

template <class Real>
Real square_root(Real x) {
  return __builtin_elementwise_sqrt(x);
}

template <class Real>
bool is_negative(Real x) {
  return (bits_of(x) & sign_bit<Real>) != 0;
}

template <class Real>
bool is_finite(Real x) {
  return magnitude(x) < infinity<Real>;
}

/// `condition ? yes : no` with both values computed first, which keeps branches out of the code.
template <class Value>
Value pick(bool condition, Value yes, Value no) {
  return condition ? yes : no;
}

/// NaN stays NaN.
template <class Value>
Value clamp(Value x, Value low, Value high) {
  x = pick(x < low, low, x);
  return pick(x > high, high, x);
}

/// a * b + c with one rounding, for steps that depend on it.
template <class Real>
Real fused(Real a, Real b, Real c) {
  return __builtin_elementwise_fma(a, b, c);
}

/// a * b + c, fused only where the processor can.
template <class Real>
Real mad(Real a, Real b, Real c) {
#pragma clang fp contract(on)
  return a * b + c;
}

template <class Real, int Count>
Real polynomial(const Real (&coefficients)[Count], Real x) {
  Real sum = coefficients[0];
#pragma unroll
  for (int i = 1; i < Count; ++i) {
    sum = mad(sum, x, coefficients[i]);
  }
  return sum;
}

/// A number carried in twice the precision, as an unevaluated sum.
template <class Real>
struct Pair {
  Real high;
  Real low;
};

/// A constant given to more digits than a double holds.
template <class Real>
constexpr Pair<Real> constant(double high, double low) {
  return {Real(high), Real((high - Real(high)) + low)};
}

/// The exact sum (Knuth).
template <class Real>
Pair<Real> two_sum(Real a, Real b) {
  Real sum = a + b;
  Real b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

/// The exact sum, given that `large` is zero or not the smaller in magnitude (Dekker).
template <class Real>
Pair<Real> ordered_sum(Real large, Real small) {
  Real sum = large + small;
  return {sum, small - (sum - large)};
}

/// The exact product.
template <class Real>
Pair<Real> two_product(Real a, Real b) {
  Real product = a * b;
  return {product, fused(a, b, -product)};
}

template <class Real>
Pair<Real> operator*(Pair<Real> a, Real b) {
  Pair<Real> product = two_product(a.high, b);
  return {product.high, mad(a.low, b, product.low)};
}

/// A whole number in both of its forms.
template <class Real>
struct Whole {
  Real real;
  Integer<Real> integer;
};

/// The whole number nearest to a * b, which must be well below 2^fraction_bits. Adding a large
/// constant rounds, and leaves the integer in the low bits, with no conversion instruction.
template <class Real>
Whole<Real> nearest_product(Real a, Real b) {
  constexpr Real shift = either<Real>(0x1.8p23, 0x1.8p52);
  Real shifted = mad(a, b, shift);
  return {shifted - shift, Integer<Real>(bits_of(shifted) - bits_of(shift))};
}

/// 2^n, for an n in the normal range.
template <class Real>
Real power_of_two(Integer<Real> n) {
  return from_bits<Real>((Bits<Real>(n) + Format<Real>::bias) << Format<Real>::fraction_bits);
}

/// x * 2^n for an x near 1, in two steps so that it overflows and underflows properly.
template <class Real>
Real scale(Real x, Integer<Real> n) {
  // The exponent fields of the two factors add up to n and two biases. The first takes half.
  constexpr int shift = Format<Real>::fraction_bits;
  Bits<Real> fields = (Bits<Real>(n) + 2 * Format<Real>::bias) << (shift - 1);
  Bits<Real> first = fields >> shift << shift;
  return x * from_bits<Real>(first) * from_bits<Real>(2 * fields - first);
}

}  // namespace kp
