// Between registers that hold structs one after another, and registers that hold one member each.
#pragma once

#include "cpu_compiler/ir/llvm.hpp"

namespace kp::cpu_compiler {

/// As many vectors as the struct has members, each the size of a machine register.
using Registers = SmallVector<Value*, 8>;

/// Transposes each section of `length` elements on its own, as AVX2's quick shuffles do.
class Transposer {
 public:
  Transposer(Builder& builder, int length) : builder_(builder), length_(length) {}

  Registers to_members(const Registers& structs);
  Registers to_structs(const Registers& members);

 private:
  Value* shuffle(Value* first, Value* second, function_ref<int(int)> source);
  Value* blend(const Registers& registers, function_ref<int(int)> owner);
  [[nodiscard]] int lane_at(int at, int member, int count) const;

  Builder& builder_;
  int length_;
};

}  // namespace kp::cpu_compiler
