#include "runtime/cpu/lookout.hpp"

#include <ctime>

#include "system/interruption.hpp"

namespace kp::cpu {
namespace {

/// It ticks every few milliseconds, and takes a few nanoseconds to read.
std::chrono::nanoseconds coarse_clock() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace

Lookout::Lookout(Grid& grid)
    : grid_(grid),
      application_mode_(processor::float_mode()),
      last_reading_(coarse_clock()),
      last_check_(last_reading_) {}

bool Lookout::is_due_now() {
  // Even this clock costs as much as a small block, so those go by several at a time.
  constexpr unsigned quick_blocks = 16;
  const std::chrono::nanoseconds now = coarse_clock();
  blocks_until_clock_ = now == last_reading_ ? quick_blocks : 1;
  last_reading_ = now;
  return now - last_check_ >= interruption_period;
}

void Lookout::check() noexcept {
  if (grid_.failed()) {
    return;
  }
  const processor::FloatMode kernel_mode = processor::float_mode();
  processor::set_float_mode(application_mode_);
  try {
    check_interruption();
  } catch (...) {
    interruption_ = std::current_exception();
    grid_.fail("it was interrupted");
  }
  processor::set_float_mode(kernel_mode);
  last_check_ = coarse_clock();
}

void Lookout::rethrow() const {
  if (interruption_) {
    std::rethrow_exception(interruption_);
  }
}

}  // namespace kp::cpu
