// swapcontext makes a system call on every switch; this takes a few nanoseconds.
#include "runtime/cpu/fiber.hpp"

#include <new>

#if defined(__SANITIZE_THREAD__)
#define KERNELPACK_UNDER_TSAN
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define KERNELPACK_UNDER_TSAN
#endif
#endif

#ifdef KERNELPACK_UNDER_TSAN
extern "C" std::size_t __tsan_testonly_shadow_stack_current_size();
extern "C" void __tsan_func_entry(void* caller);
extern "C" void __tsan_func_exit();
#endif

/// The call that was suspended on the other stack returns `message`.
extern "C" std::uint32_t kernelpack_switch_stack(void** save, void* load, std::uint32_t message);
extern "C" void kernelpack_enter_fiber();

// A switch ends in a jump, not a return: the processor would predict a return to the old stack.
// For the same reason, the functions on the way to a switch end in tail calls.
asm(R"(
  .pushsection .text
  .globl kernelpack_switch_stack, kernelpack_enter_fiber
  .hidden kernelpack_switch_stack, kernelpack_enter_fiber
  .type kernelpack_switch_stack, @function
  .type kernelpack_enter_fiber, @function
kernelpack_switch_stack:
  push %rbp
  push %rbx
  push %r12
  push %r13
  push %r14
  push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15
  pop %r14
  pop %r13
  pop %r12
  pop %rbx
  pop %rbp
  mov %edx, %eax
  pop %rcx
  jmp *%rcx
kernelpack_enter_fiber:
  .cfi_startproc
  .cfi_undefined %rip
  mov %r14, %rdi
  call *%r15
  ud2
  .cfi_endproc
  .popsection
)");

namespace kp::cpu {
namespace {

/// What `kernelpack_switch_stack` pops.
struct FirstFrame {
  void (*r15)(void*);
  void* r14;
  void* r13 = nullptr;
  void* r12 = nullptr;
  void* rbx = nullptr;
  void* rbp = nullptr;
  void (*resume_at)() = kernelpack_enter_fiber;
};

#ifdef KERNELPACK_UNDER_TSAN
// ThreadSanitizer keeps one shadow call stack for each thread, and writes past its end when it is
// full. The calls of every suspended or dropped fiber would pile up there, so a fiber takes its own
// off while it is away. The sanitizer's own fibers are too heavy to have one for each GPU thread.
thread_local std::size_t calls_below_fiber = 0;

[[gnu::always_inline]] inline void note_resumption() {
  calls_below_fiber = __tsan_testonly_shadow_stack_current_size();
}

[[gnu::always_inline]] inline std::size_t put_calls_away() {
  const std::size_t calls = __tsan_testonly_shadow_stack_current_size() - calls_below_fiber;
  for (std::size_t call = 0; call < calls; ++call) {
    __tsan_func_exit();
  }
  return calls;
}

[[gnu::always_inline]] inline void put_calls_back(std::size_t calls) {
  for (std::size_t call = 0; call < calls; ++call) {
    __tsan_func_entry(__builtin_return_address(0));
  }
}
#else
void note_resumption() {}
std::size_t put_calls_away() {
  return 0;
}
void put_calls_back(std::size_t /*calls*/) {}
#endif

}  // namespace

void Fiber::prepare(std::byte* stack_top, void (*body)(void*), void* argument) {
  own_stack_ = new (stack_top - sizeof(FirstFrame)) FirstFrame{body, argument};
}

std::uint32_t Fiber::resume(std::uint32_t message) {
  note_resumption();
  return kernelpack_switch_stack(&caller_stack_, own_stack_, message);
}

std::uint32_t Fiber::suspend(std::uint32_t message) {
  const std::size_t calls = put_calls_away();
  const std::uint32_t answer = kernelpack_switch_stack(&own_stack_, caller_stack_, message);
  put_calls_back(calls);
  return answer;
}

}  // namespace kp::cpu
