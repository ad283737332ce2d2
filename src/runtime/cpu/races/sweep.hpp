// The race detector's fast path: a group's contiguous, plain access, four cells at a time.
#pragma once

#include "runtime/cpu/races/shadow.hpp"

namespace kp::cpu::races {

/// Records the lanes from the lowest on, for as long as `horizon` settles all that they could race
/// with. Returns the lanes that are left for the full rules. On x86-64 it needs AVX2, as every
/// SIMD variant does.
std::uint32_t sweep(Shadow& shadow, const GroupAccess& access, const Horizon& horizon);

}  // namespace kp::cpu::races
