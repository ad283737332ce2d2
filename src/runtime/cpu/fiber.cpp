#include "runtime/cpu/fiber.hpp"

#ifdef KERNELPACK_UNDER_TSAN
extern "C" std::size_t __tsan_testonly_shadow_stack_current_size();
extern "C" void __tsan_func_entry(void* caller);
extern "C" void __tsan_func_exit();
#endif

namespace kp::cpu {

void Fiber::prepare(std::byte* stack_top, std::size_t stack_bytes, void (*body)(void*),
                    void* argument) {
  body_ = body;
  argument_ = argument;
  other_side_ = boost::context::detail::make_fcontext(stack_top, stack_bytes, enter);
}

void Fiber::enter(boost::context::detail::transfer_t from) {
  Fiber& fiber = *static_cast<Fiber*>(from.data);
  fiber.other_side_ = from.fctx;
  fiber.body_(fiber.argument_);
}

#ifdef KERNELPACK_UNDER_TSAN
// ThreadSanitizer keeps one shadow call stack for each thread, and writes past its end when it is
// full. The calls of every suspended or dropped fiber would pile up there, so a fiber takes its own
// off while it is away. The sanitizer's own fibers are too heavy to have one for each GPU thread.
// These functions must not be on that stack themselves.
#ifdef __clang__
#define KERNELPACK_UNSEEN_BY_TSAN [[clang::disable_sanitizer_instrumentation]]
#else
#define KERNELPACK_UNSEEN_BY_TSAN [[gnu::no_sanitize_thread]]
#endif

namespace {
thread_local std::size_t calls_below_fiber = 0;
}

KERNELPACK_UNSEEN_BY_TSAN void Fiber::note_resumption() {
  calls_below_fiber = __tsan_testonly_shadow_stack_current_size();
}

KERNELPACK_UNSEEN_BY_TSAN std::size_t Fiber::put_calls_away() {
  const std::size_t calls = __tsan_testonly_shadow_stack_current_size() - calls_below_fiber;
  for (std::size_t call = 0; call < calls; ++call) {
    __tsan_func_exit();
  }
  return calls;
}

KERNELPACK_UNSEEN_BY_TSAN void Fiber::put_calls_back(std::size_t calls) {
  for (std::size_t call = 0; call < calls; ++call) {
    __tsan_func_entry(__builtin_return_address(0));
  }
}
#endif

}  // namespace kp::cpu
