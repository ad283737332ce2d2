// The 8-bit formats E4M3, E5M2 and E8M0, which are for storage: they only convert.
#pragma once

#include <cuda_bf16.h>

#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;

typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#pragma clang force_cuda_host_device begin

namespace __kp {

// Each gives a float that rounds to 8 bits just as its argument does.
// clang-format off
inline float rounds_alike(float x) { return x; }
inline float rounds_alike(double x) { return __kp_double_to_odd(x); }
inline float rounds_alike(__half_raw x) { return __kp_half_to_float(x.x); }
inline float rounds_alike(__nv_bfloat16_raw x) { return __kp_bfloat_to_float(x.x); }
inline float rounds_alike(__half x) { return widen(x); }
inline float rounds_alike(__nv_bfloat16 x) { return widen(x); }
// clang-format on

template <class Whole>
If<__is_integral(Whole), float> rounds_alike(Whole x) {
  return __is_signed(Whole) ? __kp_signed_to_odd(x) : __kp_unsigned_to_odd(x);
}

/// E8M0 is a power of two and nothing else: no sign, zero or infinity.
inline unsigned char to_e8m0(float x, __nv_saturation_t saturation, cudaRoundMode mode) {
  unsigned bits = __float_as_uint(fabsf(x));
  unsigned code = (bits + (mode == cudaRoundPosInf && bits > 0x400000 ? 0x7fffff : 0)) >> 23;
  return isnan(x) ? 0xff : min(code, saturation == __NV_SATFINITE ? 0xfeu : 0xffu);
}

template <__nv_fp8_interpretation_t Kind>
struct Fp8Format {
  static unsigned encode(float x) { return __kp_float_to_fp8(x, Kind == __NV_E5M2, true); }
  static float decode(unsigned char code) { return __kp_fp8_to_float(code, Kind == __NV_E5M2); }
};

struct E8m0Format {
  static unsigned encode(float x) { return to_e8m0(x, __NV_SATFINITE, cudaRoundPosInf); }
  static float decode(unsigned char code) {
    return __kp_bfloat_to_float(code == 0xff ? 0x7fff : code == 0 ? 0x40 : code << 7);
  }
};

template <class Format>
struct Fp8 {
  __nv_fp8_storage_t __x;

  Fp8() = default;
  template <class Number, class = If<__is_arithmetic(Number)>>
  explicit Fp8(Number x) : __x(Format::encode(rounds_alike(x))) {}
  explicit Fp8(__half x) : Fp8(widen(x)) {}
  explicit Fp8(__nv_bfloat16 x) : Fp8(widen(x)) {}

  explicit operator __half() const { return to_half(Format::decode(__x)); }
  explicit operator __nv_bfloat16() const { return to_bfloat16(Format::decode(__x)); }

  template <class Number, class = If<__is_arithmetic(Number)>>
  explicit operator Number() const {
    float x = Format::decode(__x);
    if constexpr (sizeof(Number) < 4 && !__is_same(Number, bool)) {
      constexpr int values = 1 << 8 * sizeof(Number);
      constexpr int lowest = __is_signed(Number) ? -values / 2 : 0;
      return Number(min(max(int(x), lowest), lowest + values - 1));
    }
    return Number(x);
  }
};

template <class Format>
struct Fp8x2 {
  __nv_fp8x2_storage_t __x;

  Fp8x2() = default;
  explicit Fp8x2(float2 a) : __x(Format::encode(a.x) | Format::encode(a.y) << 8) {}
  explicit Fp8x2(double2 a) : Fp8x2(float2{rounds_alike(a.x), rounds_alike(a.y)}) {}
  explicit Fp8x2(__half2 a) : Fp8x2(__half22float2(a)) {}
  explicit Fp8x2(__nv_bfloat162 a) : Fp8x2(__bfloat1622float2(a)) {}

  explicit operator float2() const { return {Format::decode(__x), Format::decode(__x >> 8)}; }
  explicit operator __half2() const { return __float22half2_rn(operator float2()); }
  explicit operator __nv_bfloat162() const { return __float22bfloat162_rn(operator float2()); }
};

template <class Format>
struct Fp8x4 {
  __nv_fp8x4_storage_t __x;

  Fp8x4() = default;
  explicit Fp8x4(float4 a) : __x(join(float2{a.x, a.y}, float2{a.z, a.w})) {}
  explicit Fp8x4(double4 a) : __x(join(double2{a.x, a.y}, double2{a.z, a.w})) {}
  explicit Fp8x4(double4_16a a) : Fp8x4(double4{a.x, a.y, a.z, a.w}) {}
  explicit Fp8x4(double4_32a a) : Fp8x4(double4{a.x, a.y, a.z, a.w}) {}
  explicit Fp8x4(__half2 low, __half2 high) : __x(join(low, high)) {}
  explicit Fp8x4(__nv_bfloat162 low, __nv_bfloat162 high) : __x(join(low, high)) {}

  explicit operator float4() const {
    return {Format::decode(__x), Format::decode(__x >> 8), Format::decode(__x >> 16),
            Format::decode(__x >> 24)};
  }

 private:
  template <class Pair>
  static unsigned join(Pair low, Pair high) {
    return Fp8x2<Format>(low).__x | unsigned(Fp8x2<Format>(high).__x) << 16;
  }
};

}  // namespace __kp

#define __KP_FP8_TYPE(name, Base, Format)  \
  struct name : __kp::Base<__kp::Format> { \
    using Base::Base;                      \
  };
#define __KP_FP8_TYPES(kind, Format)              \
  __KP_FP8_TYPE(__nv_fp8_##kind, Fp8, Format)     \
  __KP_FP8_TYPE(__nv_fp8x2_##kind, Fp8x2, Format) \
  __KP_FP8_TYPE(__nv_fp8x4_##kind, Fp8x4, Format)

__KP_FP8_TYPES(e4m3, Fp8Format<__NV_E4M3>)
__KP_FP8_TYPES(e5m2, Fp8Format<__NV_E5M2>)
__KP_FP8_TYPES(e8m0, E8m0Format)

#define __KP_TO_8_BITS(name, One, pair_name, Two, format, Choice, expression)                  \
  inline __nv_fp8_storage_t __nv_cvt_##name##_to_##format(One a, __nv_saturation_t saturation, \
                                                          Choice choice) {                     \
    float x = __kp::rounds_alike(a);                                                           \
    return expression;                                                                         \
  }                                                                                            \
  inline __nv_fp8x2_storage_t __nv_cvt_##pair_name##_to_##format##x2(                          \
      Two a, __nv_saturation_t saturation, Choice choice) {                                    \
    return __nv_cvt_##name##_to_##format(One{a.x}, saturation, choice) |                       \
           __nv_cvt_##name##_to_##format(One{a.y}, saturation, choice) << 8;                   \
  }
#define __KP_TO_FP8(name, One, pair_name, Two)                              \
  __KP_TO_8_BITS(name, One, pair_name, Two, fp8, __nv_fp8_interpretation_t, \
                 __kp_float_to_fp8(x, choice == __NV_E5M2, saturation == __NV_SATFINITE))
#define __KP_TO_E8M0(name, One, pair_name, Two)                  \
  __KP_TO_8_BITS(name, One, pair_name, Two, e8m0, cudaRoundMode, \
                 __kp::to_e8m0(x, saturation, choice))

__KP_TO_FP8(float, float, float2, float2)
__KP_TO_FP8(double, double, double2, double2)
__KP_TO_FP8(halfraw, __half_raw, halfraw2, __half2_raw)
__KP_TO_FP8(bfloat16raw, __nv_bfloat16_raw, bfloat16raw2, __nv_bfloat162_raw)
__KP_TO_E8M0(float, float, float2, float2)
__KP_TO_E8M0(double, double, double2, double2)
__KP_TO_E8M0(bfloat16raw, __nv_bfloat16_raw, bfloat162raw, __nv_bfloat162_raw)

inline __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t kind) {
  return __float2half(__kp_fp8_to_float(x, kind == __NV_E5M2));
}

inline __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                              __nv_fp8_interpretation_t kind) {
  return {__nv_cvt_fp8_to_halfraw(x, kind).x, __nv_cvt_fp8_to_halfraw(x >> 8, kind).x};
}

inline __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return __float2bfloat16(__kp::E8m0Format::decode(x));
}

inline __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
  return {__nv_cvt_e8m0_to_bf16raw(x).x, __nv_cvt_e8m0_to_bf16raw(x >> 8).x};
}

#pragma clang force_cuda_host_device end
