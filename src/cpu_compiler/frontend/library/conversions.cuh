// Defines what <kernelpack/rounding.h> declares.
#pragma once

#include "rounding.cuh"

// Defines `name_rn`, `name_rz`, `name_ru` and `name_rd` by one expression in `mode`. Rounding to
// nearest has an expression of its own, since the processor does that directly.
#define KP_IN_MODE(Result, name, parameters, rounding, expression) \
  extern "C" Result name parameters {                              \
    constexpr cudaRoundMode mode = rounding;                       \
    return Result(expression);                                     \
  }
#define KP_ALL_MODES(Result, name, parameters, nearest, directed)      \
  KP_FUNCTION(Result, name##_rn, parameters, nearest)                  \
  KP_IN_MODE(Result, name##_rz, parameters, cudaRoundZero, directed)   \
  KP_IN_MODE(Result, name##_ru, parameters, cudaRoundPosInf, directed) \
  KP_IN_MODE(Result, name##_rd, parameters, cudaRoundMinInf, directed)

#define KP_ARITHMETIC(Real, prefix)                                                    \
  KP_ALL_MODES(Real, prefix##add, (Real a, Real b), a + b, kp::add(a, b, mode))        \
  KP_ALL_MODES(Real, prefix##sub, (Real a, Real b), a - b, kp::add(a, -b, mode))       \
  KP_ALL_MODES(Real, prefix##mul, (Real a, Real b), (a * b), kp::multiply(a, b, mode)) \
  KP_ALL_MODES(Real, prefix##div, (Real a, Real b), a / b, kp::divide(a, b, mode))     \
  KP_ALL_MODES(Real, prefix##rcp, (Real a), 1 / a, kp::divide(Real(1), a, mode))       \
  KP_ALL_MODES(Real, prefix##sqrt, (Real a), kp::square_root(a), kp::root(a, mode))
#define KP_FMA(Real, name)                                               \
  KP_ALL_MODES(Real, name, (Real a, Real b, Real c), kp::fused(a, b, c), \
               kp::multiply_add(a, b, c, mode))

// Casts to integers saturate in this library, as they do in a kernel.
#define KP_TO_WHOLE(Real, Whole, name) \
  KP_ALL_MODES(Whole, name, (Real x), kp::round_in(x, cudaRoundNearest), kp::round_in(x, mode))
#define KP_FROM_32_BITS(Whole, name) KP_ALL_MODES(float, name, (Whole x), x, kp::narrow(x, mode))
#define KP_FROM_64_BITS(Whole, prefix)                           \
  KP_ALL_MODES(float, prefix##2float, (Whole x), x,              \
               kp::narrow(kp::round_to_odd(kp::widen(x)), mode)) \
  KP_ALL_MODES(double, prefix##2double, (Whole x), x,            \
               kp::redirect(kp::widen(x).high, kp::widen(x).low, mode))

// clang-format off
KP_ARITHMETIC(float, __f)
KP_ARITHMETIC(double, __d)
KP_FMA(float, __fmaf)
KP_FMA(float, __fmaf_ieee)
KP_FMA(double, __fma)

KP_TO_WHOLE(float, int, __float2int)
KP_TO_WHOLE(float, kp::u32, __float2uint)
KP_TO_WHOLE(float, kp::i64, __float2ll)
KP_TO_WHOLE(float, kp::u64, __float2ull)
KP_TO_WHOLE(double, int, __double2int)
KP_TO_WHOLE(double, kp::u32, __double2uint)
KP_TO_WHOLE(double, kp::i64, __double2ll)
KP_TO_WHOLE(double, kp::u64, __double2ull)
KP_FROM_32_BITS(int, __int2float)
KP_FROM_32_BITS(kp::u32, __uint2float)
KP_FROM_64_BITS(kp::i64, __ll)
KP_FROM_64_BITS(kp::u64, __ull)
KP_ALL_MODES(float, __double2float, (double x), x, kp::narrow(x, mode))
KP_FUNCTION(double, __int2double_rn, (int x), x)
KP_FUNCTION(double, __uint2double_rn, (kp::u32 x), x)

KP_FUNCTION(int, __float_as_int, (float x), kp::bits_of(x))
KP_FUNCTION(kp::u32, __float_as_uint, (float x), kp::bits_of(x))
KP_FUNCTION(float, __int_as_float, (int x), kp::from_bits<float>(x))
KP_FUNCTION(float, __uint_as_float, (kp::u32 x), kp::from_bits<float>(x))
KP_FUNCTION(kp::i64, __double_as_longlong, (double x), kp::bits_of(x))
KP_FUNCTION(double, __longlong_as_double, (kp::i64 x), kp::from_bits<double>(x))
KP_FUNCTION(int, __double2hiint, (double x), kp::bits_of(x) >> 32)
KP_FUNCTION(int, __double2loint, (double x), kp::bits_of(x))
KP_FUNCTION(double, __hiloint2double, (int high, int low),
           kp::from_bits<double>(kp::u64(kp::u32(high)) << 32 | kp::u32(low)))
// clang-format on
