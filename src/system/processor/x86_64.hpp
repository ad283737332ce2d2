// Include system/processor/processor.hpp, which says what these are for.
#pragma once

#include <emmintrin.h>

#include <cstdint>
#include <string_view>

#define KP_SIMD gnu::target("avx2")

namespace kp::processor {

inline constexpr int own_row = 0;

using FloatMode = unsigned;  ///< MXCSR.

inline FloatMode float_mode() {
  return _mm_getcsr();
}

inline void set_float_mode(FloatMode mode) {
  _mm_setcsr(mode);
}

/// It keeps the exception flags of `current`, since a write that changes nothing is quick.
inline FloatMode kernel_float_mode(FloatMode current, bool flushes_denormals) {
  constexpr FloatMode denormals_are_zero = 0x40;
  return _MM_MASK_MASK | (current & _MM_EXCEPT_MASK) |
         (flushes_denormals ? _MM_FLUSH_ZERO_ON | denormals_are_zero : 0);
}

inline void pause() {
  _mm_pause();
}

inline std::string_view best_simd_set() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2")) {
    return "baseline";
  }
  if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw") ||
      !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512cd")) {
    return "avx2";
  }
  return "avx512";
}

using Doubles4 [[gnu::vector_size(32)]] = double;

/// <immintrin.h> has this too, but would slow down every file that includes this one. As a function
/// of its own, it gets better code from Clang than it does inside `all_set`.
[[KP_SIMD, gnu::always_inline]] inline int sign_bits(Doubles4 elements) {
  return __builtin_ia32_movmskpd256(elements);
}

/// Whether a comparison of four 64-bit elements holds in all of them.
template <class Conditions>
[[KP_SIMD, gnu::always_inline]] inline bool all_set(Conditions conditions) {
  return sign_bits(reinterpret_cast<Doubles4>(conditions)) == 0b1111;
}

using Bytes16 [[gnu::vector_size(16)]] = std::uint8_t;

inline bool is_zero(Bytes16 bytes) {
  return _mm_movemask_epi8(reinterpret_cast<__m128i>(bytes == 0)) == 0xffff;
}

}  // namespace kp::processor
