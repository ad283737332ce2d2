// What the simple form's loops over threads share with the dispatcher, which tells them which
// threads run next. The dispatcher is compiled once, with kernelpack, and linked into each library
// that needs it. So nothing here is part of the ABI.
#pragma once

#include <array>
#include <cstdint>

#include "core/cpu_abi.hpp"

namespace kp::cpu_compiler::dispatcher {

/// What a thread waits for before it runs a piece of the kernel.
enum class Stop : std::uint8_t {
  exit,
  nothing,  ///< The piece starts the kernel, or is where paths from other pieces meet.
  turn,     ///< The warp's other lanes take a step first, as before a volatile access.
  spin,     ///< Likewise, and so do other blocks.
  barrier,
  counting_barrier,
  grid,

  sync_warp,
  shuffle,
  ballot,
  match_any,
  active_mask,
};
inline constexpr std::size_t stop_count = static_cast<std::size_t>(Stop::active_mask) + 1;

/// Pieces are numbered in program order, after the one that stands for having exited.
using PieceNumber = std::uint16_t;
inline constexpr PieceNumber no_piece = 0;
inline constexpr PieceNumber first_piece = 1;

using LaneWords = std::array<std::uint32_t, cpu::abi::warp_size>;

/// The start of each warp's scratch memory.
struct alignas(64) Warp {
  std::array<PieceNumber, cpu::abi::warp_size> pieces;  ///< Where each lane goes on.

  // The operands of the operation that a lane waits in, and its result.
  LaneWords masks;
  LaneWords values;
  LaneWords extras;  ///< The source of a shuffle, or the upper half of a value to match.
  LaneWords results;

  // Sets of lanes, which only the dispatcher uses.
  std::uint32_t running;  ///< Those of this round.
  std::uint32_t pending;  ///< Those of them that have not been handed out.
  std::array<std::uint32_t, stop_count> stopped;
};

struct Block {
  /// The threads that are to run, by their linear indices.
  std::uint32_t begin;
  std::uint32_t end;

  std::uint32_t threads;
  cpu::abi::Context* context;
  const Stop* stops;  ///< One for each piece.
  std::uint64_t warp_bytes;
  std::uint32_t cursor;  ///< No warp before this one has pending lanes.
};

extern "C" {
/// Puts every thread before the first piece.
void kernelpack_start_block(Block* block, cpu::abi::Context* context, const Stop* stops,
                            std::uint64_t warp_bytes);
/// Chooses consecutive threads that can go on with the same piece, and returns that piece. The
/// caller runs it, and notes each thread's next piece. Returns `no_piece` once all have exited.
std::uint32_t kernelpack_next_threads(Block* block);
}

}  // namespace kp::cpu_compiler::dispatcher
