// A function call that can be suspended.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kp::cpu {

/// Runs on a stack of the caller's, and always on the thread that started it. A fiber that is never
/// resumed again is simply dropped, so it must own nothing while it is suspended.
class Fiber {
 public:
  /// Makes the next `resume` call `body(argument)`, which must not return.
  void prepare(std::byte* stack_top, void (*body)(void*), void* argument);
  /// Runs the fiber until it suspends. Each of these two returns the other's `message`.
  std::uint32_t resume(std::uint32_t message);
  /// From within the fiber: goes back to the caller of `resume`.
  std::uint32_t suspend(std::uint32_t message);
  /// Starts to fetch what `resume` will need first.
  void prefetch() const { __builtin_prefetch(own_stack_); }

 private:
  void* own_stack_ = nullptr;
  void* caller_stack_ = nullptr;
};

}  // namespace kp::cpu
