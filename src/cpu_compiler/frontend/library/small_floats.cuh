// Defines what <kernelpack/small_floats.h> declares: the 16-bit and 8-bit formats, in integer code
// that needs no special instructions.
#pragma once

#include "integer.cuh"
#include "rounding.cuh"

namespace kp {

/// A format with a sign, `ExponentBits` (fewer than a float's 8) and `FractionBits`.
template <int ExponentBits, int FractionBits>
struct SmallFormat {
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr int dropped = 23 - FractionBits;
  static constexpr int sign_position = ExponentBits + FractionBits;
  static constexpr u32 rebias = u32(127 - bias) << 23;
  static constexpr u32 all_ones = (1u << sign_position) - 1;
  static constexpr u32 top_exponent = all_ones >> FractionBits << FractionBits;

  /// Treats the top exponent as an ordinary one.
  static float magnitude_of(u32 code) {
    u32 bits = ((code & all_ones) << dropped) + rebias;
    // A subnormal is what is left of a small normal number without its leading one.
    float subnormal = from_bits<float>(bits + (1 << 23)) - power_of_two<float>(1 - bias);
    return pick((code & top_exponent) == 0, subnormal, from_bits<float>(bits));
  }

  static float signed_as(u32 code, float a) {
    return from_bits<float>(bits_of(a) | (code >> sign_position << 31));
  }

  static u32 sign_of(float x) { return bits_of(x) >> 31 << sign_position; }

  /// The code nearest to |x|, or any larger number where that overflows.
  static u32 nearest(float x) {
    u32 bits = bits_of(magnitude(x));
    u32 normal = (bits - rebias + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
    // Adding a number whose last place is the smallest subnormal rounds to a multiple of that.
    float shift = power_of_two<float>(1 - bias + dropped);
    u32 subnormal = bits_of(magnitude(x) + shift) - bits_of(shift);
    return pick(magnitude(x) < power_of_two<float>(1 - bias), subnormal, normal);
  }
};

using Half = SmallFormat<5, 10>;
using E4m3 = SmallFormat<4, 3>;
using E5m2 = SmallFormat<5, 2>;

/// The code of x in a 16-bit format, given the nearest code to |x| and the value of that code.
inline u16 finish_16_bits(float x, u32 code, float value, cudaRoundMode mode) {
  bool away = mode == pick(x < 0, cudaRoundMinInf, cudaRoundPosInf);
  bool inward = (mode != cudaRoundNearest) & !away;
  code += u32(away & (value < magnitude(x))) - u32(inward & (value > magnitude(x)));
  return u16(pick(x == x, code | (bits_of(x) >> 31 << 15), 0x7fffu));
}

/// Adds to a 16-bit number with `add`. Cold, so that lanes take turns instead of all retrying.
template <class Add>
__attribute__((cold, noinline)) u16 atomic_add_16_bits(u16* address, Add add) {
  u16 old = __atomic_load_n(address, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(address, &old, add(old), false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)) {
  }
  return old;
}

}  // namespace kp

extern "C" float __kp_half_to_float(u16 code) {
  using kp::Half;
  float finite = Half::magnitude_of(code);
  float special = kp::from_bits<float>(kp::bits_of(finite) | kp::bits_of(kp::infinity<float>));
  bool is_special = (code & Half::top_exponent) == Half::top_exponent;
  return Half::signed_as(code, kp::pick(is_special, special, finite));
}

extern "C" u16 __kp_float_to_half(float x, cudaRoundMode mode) {
  u32 code = min(kp::Half::nearest(x), kp::Half::top_exponent);
  return kp::finish_16_bits(x, code, __kp_half_to_float(code), mode);
}

extern "C" float __kp_bfloat_to_float(u16 code) {
  return kp::from_bits<float>(u32(code) << 16);
}

extern "C" u16 __kp_float_to_bfloat(float x, cudaRoundMode mode) {
  u32 bits = kp::bits_of(kp::magnitude(x));
  u32 code = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  return kp::finish_16_bits(x, code, __kp_bfloat_to_float(code), mode);
}

extern "C" float __kp_fp8_to_float(unsigned char code, bool e5m2) {
  float e4m3 = kp::E4m3::signed_as(code, kp::E4m3::magnitude_of(code));
  e4m3 = kp::pick((code & 0x7f) == 0x7f, kp::not_a_number<float>, e4m3);
  return kp::pick(e5m2, __kp_half_to_float(code << 8), e4m3);
}

extern "C" unsigned char __kp_float_to_fp8(float x, bool e5m2, bool saturate) {
  // The code after the largest finite one is infinity in E5M2 and NaN in E4M3.
  u32 largest = kp::pick(e5m2, 0x7bu, 0x7eu);
  u32 code = min(kp::pick(e5m2, kp::E5m2::nearest(x), kp::E4m3::nearest(x)), largest + !saturate);
  return kp::pick(x != x, 0x7fu, code | kp::E4m3::sign_of(x));
}

// clang-format off
KP_FUNCTION(float, __kp_double_to_odd, (double x), kp::narrow_to_odd(x))
KP_FUNCTION(float, __kp_signed_to_odd, (i64 x), kp::narrow_to_odd(kp::round_to_odd(kp::widen(x))))
KP_FUNCTION(float, __kp_unsigned_to_odd, (u64 x), kp::narrow_to_odd(kp::round_to_odd(kp::widen(x))))

// A float holds the product of two halves exactly. That of two bfloats needs a double's range.
KP_FUNCTION(float, __kp_half_fma, (float a, float b, float c),
            kp::round_to_odd(kp::two_sum(a * b, c)))
KP_FUNCTION(float, __kp_bfloat_fma, (float a, float b, float c),
            kp::narrow_to_odd(kp::round_to_odd(kp::two_sum<double>(double(a) * b, c))))
// clang-format on

#define KP_ATOMIC_ADD(format)                                                     \
  extern "C" u16 __kp_##format##_atomic_add(u16* address, u16 code) {             \
    return kp::atomic_add_16_bits(address, [code](u16 old) {                      \
      float sum = __kp_##format##_to_float(old) + __kp_##format##_to_float(code); \
      return __kp_float_to_##format(sum, cudaRoundNearest);                       \
    });                                                                           \
  }
KP_ATOMIC_ADD(half)
KP_ATOMIC_ADD(bfloat)
