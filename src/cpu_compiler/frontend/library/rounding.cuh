// Arithmetic in all four rounding modes, without touching the processor's own mode.
//
// Each operation finds the nearest result and the sign of its error, then steps to a neighbour if
// the mode asks for it.
#pragma once

#include "algebraic.cuh"

namespace kp {

/// `nearest`, rounded in `mode` instead. `error` has the sign of the exact result less `nearest`.
template <class Real, class Error>
Real redirect(Real nearest, Error error, cudaRoundMode mode) {
  bool up = (mode == cudaRoundPosInf) | ((mode == cudaRoundZero) & (nearest < 0));
  bool down = (mode == cudaRoundMinInf) | ((mode == cudaRoundZero) & (nearest > 0));
  return pick((up & (error > 0)) | (down & (error < 0)), neighbour(nearest, error > 0), nearest);
}

/// Of the two numbers around an inexact result, the one whose last bit is set. Rounding that to a
/// format at least two bits shorter is the same as rounding the exact result, in every mode.
template <class Real, class Error>
Real round_to_odd(Real nearest, Error error) {
  bool step = ((error > 0) | (error < 0)) & ((bits_of(nearest) & 1) == 0);
  return pick(step, neighbour(nearest, error > 0), nearest);
}

template <class Real>
Real round_to_odd(Pair<Real> exact) {
  return round_to_odd(exact.high, exact.low);
}

inline float narrow(double x, cudaRoundMode mode) {
  return redirect(float(x), x - float(x), mode);
}

inline float narrow_to_odd(double x) {
  return round_to_odd(float(x), x - float(x));
}

/// A 64-bit integer, exactly.
template <class Integer64>
Pair<double> widen(Integer64 x) {
  return ordered_sum(double(x >> 32) * 0x1p32, double(u32(x)));
}

/// Terms that cancel exactly give -0 when rounding down, unless both are +0.
template <class Real>
Real fix_zero(Real result, bool exact, bool has_negative_term, cudaRoundMode mode) {
  return pick((mode == cudaRoundMinInf) & (result == 0) & exact & has_negative_term, Real(-0.0),
              result);
}

template <class Real>
Real add(Real a, Real b, cudaRoundMode mode) {
  bool swapped = magnitude(a) < magnitude(b);
  // An overflow leaves an error of the opposite infinity, and an infinite term leaves NaN.
  Pair<Real> sum = ordered_sum(pick(swapped, b, a), pick(swapped, a, b));
  return fix_zero(redirect(sum.high, sum.low, mode), true, is_negative(a) | is_negative(b), mode);
}

// A double holds the product of two floats exactly, and their quotient and root closely enough.

inline float multiply(float a, float b, cudaRoundMode mode) {
  return narrow(double(a) * b, mode);
}

inline float divide(float a, float b, cudaRoundMode mode) {
  return narrow(double(a) / b, mode);
}

inline float root(float x, cudaRoundMode mode) {
  return narrow(square_root(double(x)), mode);
}

inline float multiply_add(float a, float b, float c, cudaRoundMode mode) {
  double product = double(a) * b;
  double sum = round_to_odd(two_sum(product, double(c)));
  return fix_zero(narrow(sum, mode), sum == 0, is_negative(product) | is_negative(c), mode);
}

// For doubles the error is found with the operands scaled to near 1, where it cannot underflow.

inline double multiply(double a, double b, cudaRoundMode mode) {
  Parts<double> x = take_apart(a);
  Parts<double> y = take_apart(b);
  double error = fused(x.fraction, y.fraction, -ldexp(a * b, -x.exponent - y.exponent));
  return redirect(a * b, error, mode);
}

inline double divide(double a, double b, cudaRoundMode mode) {
  Parts<double> x = take_apart(a);
  Parts<double> y = take_apart(b);
  double rest = fused(-ldexp(a / b, y.exponent - x.exponent), y.fraction, x.fraction);
  return redirect(a / b, rest * y.fraction, mode);
}

inline double root(double x, cudaRoundMode mode) {
  double factor = pick(x < 1, 0x1p200, 1.0);
  double scaled = square_root(x) * factor;
  return redirect(square_root(x), fused(-scaled, scaled, x * factor * factor), mode);
}

/// A number with the sign of product + c + d, by growing an exact expansion (Shewchuk, 1997).
inline double sign_of_sum(Pair<double> product, double c, double d) {
  Pair<double> first = two_sum(c, product.low);
  Pair<double> second = two_sum(first.high, product.high);
  Pair<double> sum = {d, 0};
  double largest_part = 0;
  const double parts[] = {first.low, second.low, second.high};
  for (double part : parts) {
    sum = two_sum(sum.high, part);
    largest_part = pick(sum.low != 0, sum.low, largest_part);
  }
  return pick(sum.high != 0, sum.high, largest_part);
}

inline double multiply_add(double a, double b, double c, cudaRoundMode mode) {
  double nearest = fused(a, b, c);
  Parts<double> x = take_apart(a);
  Parts<double> y = take_apart(b);
  Parts<double> z = take_apart(c);
  int exponent = x.exponent + y.exponent;
  Pair<double> product = two_product(x.fraction, y.fraction);
  // Of a term far smaller than the other, only the sign matters.
  int gap = z.exponent - exponent;
  double addend = z.fraction * power_of_two<double>(clamp(gap, -200, 200));
  double error = sign_of_sum(product, addend, -ldexp(nearest, -exponent));
  error = pick(((gap > 200) & (c != 0)) | (product.high == 0), product.high, error);
  error = pick(is_finite(nearest), error, -nearest);
  error = pick(is_finite(a) & is_finite(b) & is_finite(c), error, 0.0);
  bool has_negative_term = is_negative(product.high) | is_negative(c);
  return fix_zero(redirect(nearest, error, mode), error == 0, has_negative_term, mode);
}

/// Rounds to a whole number.
template <class Real>
Real round_in(Real x, cudaRoundMode mode) {
  switch (mode) {
    case cudaRoundZero:
      return x;  // The cast that follows truncates.
    case cudaRoundPosInf:
      return __builtin_elementwise_ceil(x);
    case cudaRoundMinInf:
      return __builtin_elementwise_floor(x);
    default:
      return __builtin_elementwise_rint(x);
  }
}

}  // namespace kp
