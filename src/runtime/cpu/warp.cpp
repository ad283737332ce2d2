#include "runtime/cpu/warp.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/cpu/lanes.hpp"
#include "runtime/cpu/races/watch.hpp"

namespace kp::cpu {

using abi::WarpOperation;

Warp::Warp(std::span<Task> lanes) : lanes_(lanes) {
  lanes_in(Wait::turn) = ~0U >> (abi::warp_size - lanes.size());
  lanes_in(Wait::finished) = ~waiting(Wait::turn);
}

void Warp::run() {
  const Grid& grid = lanes_.front().grid;
  std::uint32_t ready = std::exchange(lanes_in(Wait::turn), 0);
  while (ready != 0 && !grid.failed()) {
    for_each_lane(ready, [&](int lane) {
      Task& task = lanes_[lane];
      if (!task.started()) {
        task.start([](Task& self) { self.grid.variant.entry(&self); }, lane);
      }
      // A block's stacks are more than the nearest cache and TLB hold.
      lanes_[std::min<std::size_t>(lane + 2, lanes_.size() - 1)].prefetch();
      lanes_in(task.resume()) |= 1U << lane;
    });
    ready = complete_full_operations();
    if (ready == 0) {
      ready = complete_earliest_operation();
    }
  }
}

/// Completes the operations in which every named lane has arrived, wherever in the code.
std::uint32_t Warp::complete_full_operations() {
  std::uint32_t completed = 0;
  std::uint32_t unseen = waiting(Wait::warp);
  while (unseen != 0) {
    const Operands& first = lanes_[std::countr_zero(unseen)].operands;
    const std::uint32_t party = lanes_where(unseen, [&](int lane) {
      const Operands& other = lanes_[lane].operands;
      return other.operation == first.operation && other.mask == first.mask;
    });
    unseen &= ~party;
    const std::uint32_t missing = first.mask & ~party & ~waiting(Wait::finished);
    if (missing == 0 && first.operation != WarpOperation::active_mask) {
      complete(party);
      completed |= party;
    }
  }
  return completed;
}

/// Completes an operation with whoever has come. That is the meaning of `__activemask`, and what
/// GPUs tend to do when a mask names lanes that will never arrive. Taking the earliest in the
/// program lets diverged lanes catch up with each other.
std::uint32_t Warp::complete_earliest_operation() {
  const bool others_may_come = waiting(Wait::turn) != 0;
  const Operands* earliest = nullptr;
  for_each_lane(waiting(Wait::warp), [&](int lane) {
    const Operands& operands = lanes_[lane].operands;
    const bool eligible = !others_may_come || operands.operation == WarpOperation::active_mask;
    if (eligible && (earliest == nullptr || operands.site < earliest->site)) {
      earliest = &operands;
    }
  });
  if (earliest == nullptr) {
    return 0;
  }
  const std::uint32_t party = lanes_where(
      waiting(Wait::warp), [&](int lane) { return lanes_[lane].operands.site == earliest->site; });
  complete(party);
  return party;
}

void Warp::complete(std::uint32_t party) {
  const auto value_of = [&](unsigned lane) { return lanes_[lane].operands.value; };
  const std::uint32_t votes = lanes_where(party, [&](int lane) { return value_of(lane) != 0; });
  for_each_lane(party, [&](int lane) {
    const Operands& own = lanes_[lane].operands;
    const unsigned source = own.source % abi::warp_size;
    std::uint32_t& result = lanes_[lane].result;
    switch (own.operation) {
      case WarpOperation::sync:
      case WarpOperation::active_mask:
        result = party;
        break;
      case WarpOperation::shuffle:
        result = ((party & own.mask) >> source & 1) != 0 ? value_of(source) : 0;
        break;
      case WarpOperation::ballot:
        result = votes & own.mask;
        break;
      case WarpOperation::match_any:
        result = own.mask & lanes_where(party, [&](int at) { return value_of(at) == own.value; });
        break;
    }
  });
  lanes_in(Wait::warp) &= ~party;

  const Task& first = lanes_[std::countr_zero(party)];
  if (first.watch != nullptr && first.operands.operation != WarpOperation::active_mask) {
    const unsigned number = (lanes_.data() - first.block.data()) / abi::warp_size;
    first.watch->meet(number, party | (first.operands.mask & waiting(Wait::finished)));
  }
}

void Warp::release(Wait reason, std::uint32_t result) {
  for_each_lane(waiting(reason), [&](int lane) { lanes_[lane].result = result; });
  lanes_in(Wait::turn) |= std::exchange(lanes_in(reason), 0);
}

std::uint32_t Warp::barrier_votes() const {
  return std::popcount(lanes_where(waiting(Wait::barrier),
                                   [&](int lane) { return lanes_[lane].operands.value != 0; }));
}

}  // namespace kp::cpu
