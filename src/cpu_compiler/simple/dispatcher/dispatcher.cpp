// Schedules a block's threads in rounds. In a round, each thread that can go on runs one piece of
// the kernel. It assumes nothing about which threads agree: where all do, a round is one loop.
//
// This is compiled on its own, for each processor's baseline, and may use no library.
#include "cpu_compiler/simple/dispatcher/dispatcher.hpp"

#include <bit>
#include <initializer_list>
#include <utility>

#include "cpu_compiler/simple/dispatcher/warp_operations.hpp"

namespace kp::cpu_compiler::dispatcher {
namespace {

Warp& warp_of(const Block& block, std::uint32_t number) {
  return *reinterpret_cast<Warp*>(block.context->scratch + number * block.warp_bytes);
}

template <typename Visit>
void for_each_warp(const Block& block, Visit visit) {
  const std::uint32_t count = block.context->group_count;
  for (std::uint32_t number = 0; number < count; ++number) {
    visit(warp_of(block, number));
  }
}

/// Sorts the lanes that have just run by what they now wait for.
void note_stops(Warp& warp, const Stop* stops) {
  for (std::uint32_t unseen = warp.running; unseen != 0;) {
    const PieceNumber piece = warp.pieces[std::countr_zero(unseen)];
    const std::uint32_t alike = unseen & lanes_before(warp, piece);
    stopped_at(warp, stops[piece]) |= alike;
    unseen &= ~alike;
  }
}

/// The lanes that can go on without the rest of the block. Those that wait for nothing go first,
/// so that the places where the kernel was cut do not decide who takes part in an operation.
std::uint32_t free_lanes(Warp& warp, const Stop* stops) {
  if (const std::uint32_t lanes = std::exchange(stopped_at(warp, Stop::nothing), 0)) {
    return lanes;
  }

  std::uint32_t in_operations = 0;
  for (const Stop operation : warp_operations) {
    in_operations |= stopped_at(warp, operation);
  }
  if (in_operations == 0) {
    return 0;
  }
  const std::uint32_t lanes = complete_full_operations(warp);
  return lanes != 0 ? lanes : complete_earliest_operation(warp, stops);
}

bool any_stopped_at(const Block& block, Stop stop) {
  std::uint32_t lanes = 0;
  for_each_warp(block, [&](Warp& warp) { lanes |= stopped_at(warp, stop); });
  return lanes != 0;
}

void release(const Block& block, Stop stop) {
  for_each_warp(block, [&](Warp& warp) {
    warp.running |= std::exchange(stopped_at(warp, stop), 0);
    warp.pending = warp.running;
  });
}

void count_votes(const Block& block) {
  std::uint32_t votes = 0;
  for_each_warp(block, [&](Warp& warp) {
    votes += std::popcount(stopped_at(warp, Stop::counting_barrier) & ~lanes_with(warp.values, 0));
  });
  for_each_warp(block, [&](Warp& warp) { warp.results.fill(votes); });
}

/// For when no warp can go on by itself. False if all threads have exited.
bool release_block(const Block& block) {
  const cpu::abi::Services& services = *block.context->services;
  const bool spins = any_stopped_at(block, Stop::spin);
  if (spins || any_stopped_at(block, Stop::turn)) {
    if (spins) {
      services.yield(block.context);
    }
    release(block, Stop::spin);
    release(block, Stop::turn);
    return true;
  }

  const bool counts = any_stopped_at(block, Stop::counting_barrier);
  const bool at_barrier = counts || any_stopped_at(block, Stop::barrier);
  if (any_stopped_at(block, Stop::grid)) {
    if (at_barrier) {
      services.fail(block.context,
                    "deadlock: some threads of a block wait for the block, others for the grid");
    }
    services.grid_sync(block.context);
    release(block, Stop::grid);
    return true;
  }

  if (counts) {
    count_votes(block);
    release(block, Stop::counting_barrier);
  }
  release(block, Stop::barrier);
  return at_barrier;
}

/// False if all threads have exited.
bool start_round(Block& block) {
  std::uint32_t any_free = 0;
  for_each_warp(block, [&](Warp& warp) {
    if (warp.running != 0) {
      note_stops(warp, block.stops);
      warp.pending = warp.running = free_lanes(warp, block.stops);
      any_free |= warp.running;
    }
  });
  block.cursor = 0;
  return any_free != 0 || release_block(block);
}

/// The usual case: all threads have just run together, and have all come to one piece that needs
/// nothing else. They run again with no change to the sets of lanes. Otherwise `no_piece`.
PieceNumber piece_in_step(const Block& block) {
  const PieceNumber piece = warp_of(block, 0).pieces[0];
  const Stop stop = block.stops[piece];
  if (block.end - block.begin != block.threads ||
      (stop != Stop::nothing && stop != Stop::barrier)) {
    return no_piece;
  }

  std::uint32_t elsewhere = 0;
  for_each_warp(block, [&](Warp& warp) { elsewhere |= warp.running & ~lanes_before(warp, piece); });
  return elsewhere == 0 ? piece : no_piece;
}

/// Takes pending lanes from `first` on, for as long as they are before `piece`. Returns how many.
unsigned take_lanes(Warp& warp, unsigned first, PieceNumber piece) {
  const unsigned count = std::countr_one((warp.pending & lanes_before(warp, piece)) >> first);
  warp.pending &= ~(((std::uint64_t{1} << count) - 1) << first);
  return count;
}

}  // namespace

void kernelpack_start_block(Block* block, cpu::abi::Context* context, const Stop* stops,
                            std::uint64_t warp_bytes) {
  const auto [x, y, z] = context->block_size;
  *block = {.threads = x * y * z, .context = context, .stops = stops, .warp_bytes = warp_bytes};
  for (std::uint32_t number = 0; number < context->group_count; ++number) {
    Warp& warp = warp_of(*block, number);
    warp.pieces.fill(first_piece);
    warp.pending = warp.running = context->groups[number].lanes;
    warp.stopped = {};
    stopped_at(warp, Stop::exit) = ~warp.running;
  }
}

std::uint32_t kernelpack_next_threads(Block* block) {
  if (const PieceNumber piece = piece_in_step(*block); piece != no_piece) {
    return piece;
  }

  const std::uint32_t warps = block->context->group_count;
  while (warp_of(*block, block->cursor).pending == 0) {
    if (++block->cursor == warps && !start_round(*block)) {
      return no_piece;
    }
  }

  const Warp& warp = warp_of(*block, block->cursor);
  const unsigned first = std::countr_zero(warp.pending);
  const PieceNumber piece = warp.pieces[first];
  block->begin = block->cursor * warp_size + first;
  block->end = block->begin + take_lanes(warp_of(*block, block->cursor), first, piece);
  while (block->end == (block->cursor + 1) * warp_size && block->cursor + 1 < warps) {
    block->end += take_lanes(warp_of(*block, ++block->cursor), 0, piece);
  }
  return piece;
}

}  // namespace kp::cpu_compiler::dispatcher
