// Watches for an interruption on the thread that launched a kernel, between its blocks.
#pragma once

#include <chrono>
#include <exception>
#include <thread>

#include "runtime/cpu/grid.hpp"
#include "system/processor/processor.hpp"

namespace kp::cpu {

class Lookout {
 public:
  explicit Lookout(Grid& grid);

  [[nodiscard]] bool is_own_thread() const { return std::this_thread::get_id() == thread_; }

  /// Whether it is time for `check`. Cheap enough to ask after every block.
  bool is_due() { return --blocks_until_clock_ == 0 && is_due_now(); }
  bool is_due_now();

  /// Stops the grid if the work has been interrupted. It runs the application's code.
  void check() noexcept;
  /// Throws what interrupted the work, if anything did.
  void rethrow() const;

 private:
  Grid& grid_;
  std::thread::id thread_ = std::this_thread::get_id();
  processor::FloatMode application_mode_;
  unsigned blocks_until_clock_ = 1;
  std::chrono::nanoseconds last_reading_;
  std::chrono::nanoseconds last_check_;
  std::exception_ptr interruption_;
};

}  // namespace kp::cpu
