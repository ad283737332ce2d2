// Defines the conversions of <kernelpack/small_floats.h>, in code that needs no special
// instructions, and no branches once a compiler has turned its choices into selects.
#pragma once

namespace __kp {

template <class To, class From>
__host__ __device__ To same_bits(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
}

__host__ __device__ inline unsigned magnitude_bits(float x) {
  return same_bits<unsigned>(x) & 0x7fffffff;
}

/// By its bits, so that host code built with -ffast-math gets the same answer.
__host__ __device__ inline bool is_nan(float x) {
  return magnitude_bits(x) > 0x7f800000;
}

__host__ __device__ inline unsigned at_most(unsigned code, unsigned limit) {
  return code < limit ? code : limit;
}

/// Limits to [0, 1]. NaN gives 0.
__host__ __device__ inline float saturate(float x) {
  return x > 0 ? (x < 1 ? x : 1) : 0;
}

/// The larger or smaller number, ignoring a NaN. Of the two zeros the negative one is the smaller.
__host__ __device__ inline float larger(float x, float y) {
  const float both = same_bits<float>(same_bits<unsigned>(x) & same_bits<unsigned>(y));
  return x == y ? both : (x > y) | is_nan(y) ? x : y;
}

__host__ __device__ inline float smaller(float x, float y) {
  return -larger(-x, -y);
}

/// A format with a sign, `ExponentBits` (fewer than a float's 8) and `FractionBits`.
template <int ExponentBits, int FractionBits>
struct SmallFormat {
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr int dropped = 23 - FractionBits;
  static constexpr int sign_position = ExponentBits + FractionBits;
  static constexpr unsigned rebias = unsigned(127 - bias) << 23;
  static constexpr unsigned smallest_normal = rebias + (1 << 23);  ///< As the bits of a float.
  static constexpr unsigned all_ones = (1u << sign_position) - 1;
  static constexpr unsigned top_exponent = all_ones >> FractionBits << FractionBits;

  /// Treats the top exponent as an ordinary one.
  __host__ __device__ static float magnitude_of(unsigned code) {
    const unsigned bits = ((code & all_ones) << dropped) + rebias;
    // A subnormal is what is left of a small normal number without its leading one.
    const float subnormal = same_bits<float>(bits + (1 << 23)) - same_bits<float>(smallest_normal);
    return (code & top_exponent) == 0 ? subnormal : same_bits<float>(bits);
  }

  __host__ __device__ static float signed_as(unsigned code, float magnitude) {
    return same_bits<float>(same_bits<unsigned>(magnitude) | (code >> sign_position << 31));
  }

  __host__ __device__ static float value_of(unsigned code) {
    return signed_as(code, magnitude_of(code));
  }

  __host__ __device__ static unsigned sign_of(float x) {
    return same_bits<unsigned>(x) >> 31 << sign_position;
  }

  /// The code nearest to |x|, or any larger number where that overflows.
  __host__ __device__ static unsigned nearest(float x) {
    const unsigned bits = magnitude_bits(x);
    const unsigned normal =
        (bits - rebias + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
    // Adding a number whose last place is the smallest subnormal rounds to a multiple of that.
    const unsigned shift = smallest_normal + (dropped << 23);
    const unsigned subnormal =
        same_bits<unsigned>(same_bits<float>(bits) + same_bits<float>(shift)) - shift;
    return bits < smallest_normal ? subnormal : normal;
  }

  /// For a format whose codes are all finite. NaN gives the largest positive number.
  __host__ __device__ static unsigned char saturated(float x, cudaRoundMode mode) {
    unsigned code = at_most(nearest(x), all_ones);
    code -= (mode != cudaRoundNearest) & (magnitude_of(code) > __builtin_fabsf(x));
    return static_cast<unsigned char>(is_nan(x) ? all_ones : code | sign_of(x));
  }
};

using E5m10 = SmallFormat<5, 10>;
using E5m2 = SmallFormat<5, 2>;
using E4m3 = SmallFormat<4, 3>;
using E3m2 = SmallFormat<3, 2>;
using E2m3 = SmallFormat<2, 3>;
using E2m1 = SmallFormat<2, 1>;

/// The code of x in a 16-bit format, given the nearest code to |x| and the value of that code.
__host__ __device__ inline unsigned short finish_16_bits(float x, unsigned code, float value,
                                                         cudaRoundMode mode) {
  const unsigned sign = same_bits<unsigned>(x) >> 31;
  const bool away = mode == (sign != 0 ? cudaRoundMinInf : cudaRoundPosInf);
  const bool inward = (mode != cudaRoundNearest) & !away;
  code += away & (magnitude_bits(value) < magnitude_bits(x));
  code -= inward & (magnitude_bits(value) > magnitude_bits(x));
  return static_cast<unsigned short>(is_nan(x) ? 0x7fff : code | sign << 15);
}

}  // namespace __kp

extern "C" {

#ifdef __CUDA_ARCH__

__KP_PORTABLE float __kp_half_to_float(unsigned short code) {
  return __kp_widen_half(code);
}

__KP_PORTABLE unsigned short __kp_float_to_half(float x, cudaRoundMode mode) {
  if (mode == cudaRoundNearest) {
    return __kp_narrow_half(x != x ? __kp::same_bits<float>(0x7fffffff) : x);
  }
  const unsigned short code = __kp_narrow_half(__builtin_fabsf(x));
  return __kp::finish_16_bits(x, code, __kp_widen_half(code), mode);
}

#else

__KP_PORTABLE float __kp_half_to_float(unsigned short code) {
  using __kp::E5m10;
  const float finite = E5m10::magnitude_of(code);
  const float special = __kp::same_bits<float>(__kp::same_bits<unsigned>(finite) | 0x7f800000);
  const bool is_special = (code & E5m10::top_exponent) == E5m10::top_exponent;
  return E5m10::signed_as(code, is_special ? special : finite);
}

__KP_PORTABLE unsigned short __kp_float_to_half(float x, cudaRoundMode mode) {
  const unsigned code = __kp::at_most(__kp::E5m10::nearest(x), __kp::E5m10::top_exponent);
  return __kp::finish_16_bits(x, code, __kp_half_to_float(static_cast<unsigned short>(code)), mode);
}

#endif

__KP_PORTABLE float __kp_bfloat_to_float(unsigned short code) {
  return __kp::same_bits<float>(unsigned(code) << 16);
}

__KP_PORTABLE unsigned short __kp_float_to_bfloat(float x, cudaRoundMode mode) {
  const unsigned bits = __kp::magnitude_bits(x);
  const unsigned code = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  return __kp::finish_16_bits(x, code, __kp::same_bits<float>(code << 16), mode);
}

__KP_PORTABLE float __kp_fp8_to_float(unsigned char code, bool e5m2) {
  const float finite = __kp::E4m3::value_of(code);
  const float e4m3 = (code & 0x7f) == 0x7f ? __kp::same_bits<float>(0x7fffffff) : finite;
  return e5m2 ? __kp_half_to_float(static_cast<unsigned short>(code << 8)) : e4m3;
}

__KP_PORTABLE unsigned char __kp_float_to_fp8(float x, bool e5m2, bool saturate) {
  // The code after the largest finite one is infinity in E5M2 and NaN in E4M3.
  const unsigned largest = e5m2 ? 0x7b : 0x7e;
  const unsigned nearest = e5m2 ? __kp::E5m2::nearest(x) : __kp::E4m3::nearest(x);
  const unsigned code = __kp::at_most(nearest, largest + !saturate) | __kp::E4m3::sign_of(x);
  return static_cast<unsigned char>(__kp::is_nan(x) ? 0x7f : code);
}

// E8M0 is a power of two and nothing else: no sign, zero or infinity.
__KP_PORTABLE float __kp_e8m0_to_float(unsigned char code) {
  return __kp::same_bits<float>(code == 0xff ? 0x7fff0000 : code == 0 ? 0x400000 : code << 23);
}

__KP_PORTABLE unsigned char __kp_float_to_e8m0(float x, bool saturate, cudaRoundMode mode) {
  const unsigned bits = __kp::magnitude_bits(x);
  const bool rounds_up = (mode == cudaRoundPosInf) & (bits > 0x400000);
  const unsigned code = __kp::at_most((bits + (rounds_up ? 0x7fffff : 0)) >> 23, 0xffu - saturate);
  return static_cast<unsigned char>(__kp::is_nan(x) ? 0xff : code);
}

__KP_PORTABLE float __kp_fp6_to_float(unsigned char code, bool e3m2) {
  return e3m2 ? __kp::E3m2::value_of(code) : __kp::E2m3::value_of(code);
}

__KP_PORTABLE unsigned char __kp_float_to_fp6(float x, bool e3m2, cudaRoundMode mode) {
  return e3m2 ? __kp::E3m2::saturated(x, mode) : __kp::E2m3::saturated(x, mode);
}

__KP_PORTABLE float __kp_fp4_to_float(unsigned char code) {
  return __kp::E2m1::value_of(code);
}

__KP_PORTABLE unsigned char __kp_float_to_fp4(float x, cudaRoundMode mode) {
  return __kp::E2m1::saturated(x, mode);
}

/// Rounds toward zero, and sets the last bit if that was inexact.
__KP_PORTABLE float __kp_double_to_odd(double x) {
  const float nearest = static_cast<float>(x);
  const double rounded = __builtin_fabs(static_cast<double>(nearest));
  const bool too_large = rounded > __builtin_fabs(x);
  const bool too_small = rounded < __builtin_fabs(x);
  const unsigned truncated = __kp::same_bits<unsigned>(nearest) - too_large;
  return __kp::same_bits<float>(truncated | (too_large | too_small));
}

__KP_PORTABLE float __kp_unsigned_to_odd(unsigned long long x) {
  // Of a number that a double cannot hold, the lowest 11 bits only matter if any is set.
  const unsigned long long low = x >> 53 != 0 ? x & 0x7ff : 0;
  return __kp_double_to_odd(static_cast<double>((x - low) | (low != 0 ? 0x800 : 0)));
}

__KP_PORTABLE float __kp_signed_to_odd(long long x) {
  const unsigned long long bits = static_cast<unsigned long long>(x);
  const float magnitude = __kp_unsigned_to_odd(x < 0 ? 0 - bits : bits);
  return x < 0 ? -magnitude : magnitude;
}
}
