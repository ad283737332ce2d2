// Schedules up to 32 tasks as a GPU schedules the lanes of a warp.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "runtime/cpu/task.hpp"

namespace kp::cpu {

class Warp {
 public:
  explicit Warp(std::span<Task> lanes);

  /// Gives each lane a turn, and more as warp operations complete. Afterwards no lane can go on
  /// without another turn or a barrier's release.
  void run();
  /// The lanes that wait for `reason`.
  [[nodiscard]] std::uint32_t waiting(Wait reason) const {
    return waiting_[static_cast<std::size_t>(reason)];
  }
  /// Hands `result` to the lanes that wait for `reason`, and lets them go on.
  void release(Wait reason, std::uint32_t result);
  /// How many lanes wait at the block's barrier with a true predicate.
  [[nodiscard]] std::uint32_t barrier_votes() const;

 private:
  std::uint32_t& lanes_in(Wait reason) { return waiting_[static_cast<std::size_t>(reason)]; }
  std::uint32_t complete_full_operations();
  std::uint32_t complete_earliest_operation();
  void complete(std::uint32_t party);

  std::span<Task> lanes_;
  std::array<std::uint32_t, 5> waiting_ = {};
};

}  // namespace kp::cpu
