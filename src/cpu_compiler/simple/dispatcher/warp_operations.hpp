// Completes warp operations for the dispatcher, by the same rules as runtime/cpu/warp.cpp has for
// threads with stacks.
#pragma once

#include <algorithm>

#include "cpu_compiler/simple/dispatcher/dispatcher.hpp"
#include "runtime/cpu/lanes.hpp"

namespace kp::cpu_compiler::dispatcher {

using cpu::for_each_lane;
using cpu::abi::warp_size;

inline constexpr std::array warp_operations = {Stop::sync_warp, Stop::shuffle, Stop::ballot,
                                               Stop::match_any, Stop::active_mask};

inline std::uint32_t& stopped_at(Warp& warp, Stop stop) {
  return warp.stopped[static_cast<std::size_t>(stop)];
}

/// A bit for each lane whose element is `wanted`.
template <typename Element>
std::uint32_t lanes_equal_to(const std::array<Element, warp_size>& elements, Element wanted) {
  using Elements [[gnu::vector_size(sizeof elements)]] = Element;
  using Answers = bool __attribute__((ext_vector_type(warp_size)));
  Elements vector;
  __builtin_memcpy(&vector, __builtin_assume_aligned(&elements, alignof(Warp)), sizeof vector);
  return __builtin_bit_cast(std::uint32_t, __builtin_convertvector(vector == wanted, Answers));
}

inline std::uint32_t lanes_before(const Warp& warp, PieceNumber piece) {
  return lanes_equal_to(warp.pieces, piece);
}

inline std::uint32_t lanes_with(const LaneWords& words, std::uint32_t word) {
  return lanes_equal_to(words, word);
}

/// Gives results to `party`, which may be only some of the lanes that its masks name.
[[gnu::noinline]] inline void complete(Warp& warp, Stop operation, std::uint32_t party) {
  const auto give = [&](auto result) {
    for_each_lane(party, [&](int lane) { warp.results[lane] = result(lane); });
  };

  if (operation == Stop::shuffle) {
    give([&](int lane) {
      const unsigned source = warp.extras[lane] % warp_size;
      return warp.values[source] & -((party & warp.masks[lane]) >> source & 1);
    });
  } else if (operation == Stop::ballot) {
    const std::uint32_t votes = party & ~lanes_with(warp.values, 0);
    give([&](int lane) { return votes & warp.masks[lane]; });
  } else if (operation == Stop::match_any) {
    give([&](int lane) {
      return party & warp.masks[lane] & lanes_with(warp.values, warp.values[lane]) &
             lanes_with(warp.extras, warp.extras[lane]);
    });
  } else if (operation == Stop::active_mask) {
    give([&](int /*lane*/) { return party; });
  }
  stopped_at(warp, operation) &= ~party;
}

/// Completes the operations in which every named lane has arrived, wherever in the code.
inline std::uint32_t complete_full_operations(Warp& warp) {
  std::uint32_t completed = 0;
  for (const Stop operation : warp_operations) {
    std::uint32_t unseen = operation == Stop::active_mask ? 0 : stopped_at(warp, operation);
    while (unseen != 0) {
      const std::uint32_t mask = warp.masks[std::countr_zero(unseen)];
      const std::uint32_t party = unseen & lanes_with(warp.masks, mask);
      unseen &= ~party;
      if ((mask & ~party & ~stopped_at(warp, Stop::exit)) == 0) {
        complete(warp, operation, party);
        completed |= party;
      }
    }
  }
  return completed;
}

/// Completes an operation with whoever has come. That is the meaning of `__activemask`, and what
/// GPUs tend to do when a mask names lanes that will never arrive. Taking the earliest in the
/// program lets diverged lanes catch up with each other.
inline std::uint32_t complete_earliest_operation(Warp& warp, const Stop* stops) {
  const bool others_may_come = (stopped_at(warp, Stop::turn) | stopped_at(warp, Stop::spin)) != 0;
  std::uint32_t eligible = 0;
  for (const Stop operation : warp_operations) {
    if (!others_may_come || operation == Stop::active_mask) {
      eligible |= stopped_at(warp, operation);
    }
  }
  if (eligible == 0) {
    return 0;
  }

  PieceNumber earliest = warp.pieces[std::countr_zero(eligible)];
  for_each_lane(eligible, [&](int lane) { earliest = std::min(earliest, warp.pieces[lane]); });
  const std::uint32_t party = eligible & lanes_before(warp, earliest);
  complete(warp, stops[earliest], party);
  return party;
}

}  // namespace kp::cpu_compiler::dispatcher
