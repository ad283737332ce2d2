// A function call that can be suspended.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <cstdint>

#if defined(__SANITIZE_THREAD__)
#define KERNELPACK_UNDER_TSAN
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define KERNELPACK_UNDER_TSAN
#endif
#endif

namespace kp::cpu {

/// Runs on a stack of the caller's, and always on the thread that started it. A fiber that is never
/// resumed again is simply dropped, so it must own nothing while it is suspended.
///
/// Boost's own fibers end by throwing through their stack, which a kernel's frames do not allow. So
/// this takes only the switch that is beneath them.
class Fiber {
 public:
  /// Makes the next `resume` call `body(argument)`, which must not return.
  void prepare(std::byte* stack_top, std::size_t stack_bytes, void (*body)(void*), void* argument);

  // These two are inline because the processor mispredicts the first return after a switch.

  /// Runs the fiber until it suspends. Each of these two returns the other's `message`.
  [[gnu::always_inline]] std::uint32_t resume(std::uint32_t message) {
    note_resumption();
    return switch_sides(message);
  }

  /// From within the fiber: goes back to the caller of `resume`.
  [[gnu::always_inline]] std::uint32_t suspend(std::uint32_t message) {
    const std::size_t calls = put_calls_away();
    const std::uint32_t answer = switch_sides(message);
    put_calls_back(calls);
    return answer;
  }

  /// Starts to fetch what `resume` will need first.
  void prefetch() const { __builtin_prefetch(other_side_); }

 private:
  static void enter(boost::context::detail::transfer_t from);

  [[gnu::always_inline]] std::uint32_t switch_sides(std::uint32_t message) {
    message_ = message;
    other_side_ = boost::context::detail::jump_fcontext(other_side_, this).fctx;
    return message_;
  }

#ifdef KERNELPACK_UNDER_TSAN
  static void note_resumption();
  static std::size_t put_calls_away();
  static void put_calls_back(std::size_t calls);
#else
  static void note_resumption() {}
  static std::size_t put_calls_away() { return 0; }
  static void put_calls_back(std::size_t /*calls*/) {}
#endif

  /// Whichever of the fiber and its caller is not running.
  boost::context::detail::fcontext_t other_side_ = nullptr;
  std::uint32_t message_ = 0;
  void (*body_)(void*) = nullptr;
  void* argument_ = nullptr;
};

}  // namespace kp::cpu
