// swapcontext makes a system call on every switch; this takes a few nanoseconds.
#include "runtime/cpu/fiber.hpp"

#include <new>

extern "C" void kernelpack_switch_stack(void** save, void* load);
extern "C" void kernelpack_enter_fiber();

// A switch ends in a jump, not a return: the processor would predict a return to the old stack.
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
  pop %rax
  jmp *%rax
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

}  // namespace

void Fiber::prepare(std::byte* stack_top, void (*body)(void*), void* argument) {
  own_stack_ = new (stack_top - sizeof(FirstFrame)) FirstFrame{body, argument};
}

void Fiber::resume() {
  kernelpack_switch_stack(&caller_stack_, own_stack_);
}

void Fiber::suspend() {
  kernelpack_switch_stack(&own_stack_, caller_stack_);
}

}  // namespace kp::cpu
