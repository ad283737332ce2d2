// The primitive `guard`, with which `--cpu-checked` tests the bounds of some accesses inline. Only
// a thread that fails the test calls `abi::Services::check_guarded`, which has the last word.
#pragma once

#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {

/// The addresses at which a guard passes: `count` of them from `first` on.
struct GuardWindow {
  Value* first;
  Value* count;

  Value* holds(Builder& builder, Value* address) const {
    return builder.CreateICmpULT(builder.CreateSub(address, first), count);
  }
};

/// A view of a call `guard(i64 address, i64 base, ptr description, i64 span, i64 object_bytes,
/// i32 slot)`. The literals repeat parts of the description, which is an `abi::Guard`.
class Guard {
 public:
  explicit Guard(CallInst* call) : call_(call) {}

  /// Of the lowest byte that the accesses touch. In an object of known size, it is the offset.
  [[nodiscard]] Value* address() const { return call_->getArgOperand(0); }
  [[nodiscard]] Value* base() const { return call_->getArgOperand(1); }
  [[nodiscard]] Value* description() const { return call_->getArgOperand(2); }

  /// `base` stands for the operand. If it is a vector, so are the window's values.
  GuardWindow window(Builder& builder, Value* base) const;

 private:
  [[nodiscard]] std::uint64_t literal(unsigned index) const {
    return cast<ConstantInt>(call_->getArgOperand(index))->getZExtValue();
  }
  [[nodiscard]] std::uint64_t span() const { return literal(3); }
  [[nodiscard]] std::uint64_t object_bytes() const { return literal(4); }
  [[nodiscard]] std::uint64_t slot() const { return literal(5); }

  CallInst* call_;
};

}  // namespace kp::cpu_compiler
