// Include system/processor/processor.hpp, which says what these are for.
#pragma once

#include <cstdint>
#include <string_view>

// Every model has NEON, so no function needs to ask for it.
#define KP_SIMD

namespace kp::processor {

inline constexpr int own_row = 1;

struct FloatMode {
  std::uint64_t control;  ///< FPCR.
  std::uint64_t flags;    ///< FPSR.
};

inline FloatMode float_mode() {
  FloatMode mode = {};
  asm volatile("mrs %0, fpcr" : "=r"(mode.control));
  asm volatile("mrs %0, fpsr" : "=r"(mode.flags));
  return mode;
}

/// A write may drain the pipeline, so it is made only for a change.
inline void set_float_mode(FloatMode mode) {
  const FloatMode current = float_mode();
  if (mode.control != current.control) {
    asm volatile("msr fpcr, %0" : : "r"(mode.control) : "memory");
  }
  if (mode.flags != current.flags) {
    asm volatile("msr fpsr, %0" : : "r"(mode.flags) : "memory");
  }
}

inline FloatMode kernel_float_mode(FloatMode current, bool flushes_denormals) {
  // It flushes operands as well as results, and leaves half precision alone.
  constexpr std::uint64_t flush_to_zero = 1 << 24;
  return {.control = flushes_denormals ? flush_to_zero : 0, .flags = current.flags};
}

/// `yield` is meant for this, but takes no time on a core that runs a single thread.
inline void pause() {
  asm volatile("isb");
}

inline std::string_view best_simd_set() {
  return "neon";
}

/// Whether a comparison of four 64-bit elements holds in all of them.
template <class Conditions>
[[gnu::always_inline]] inline bool all_set(Conditions conditions) {
  return ((conditions[0] & conditions[2]) & (conditions[1] & conditions[3])) != 0;
}

using Bytes16 [[gnu::vector_size(16)]] = std::uint8_t;

inline bool is_zero(Bytes16 bytes) {
  using Halves [[gnu::vector_size(16)]] = std::uint64_t;
  const auto halves = reinterpret_cast<Halves>(bytes);
  return (halves[0] | halves[1]) == 0;
}

}  // namespace kp::processor
