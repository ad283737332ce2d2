// Speculation on affine strides. A value such as `min(t + 1, n - 1)` is varying, yet it has stride
// 1 in every group but a row's last. So the code is versioned: a few scalar instructions test the
// group's first and last lane, and only a group that fails the test pays for the general case.
//
//     v = x[min(t + 1, n - 1)];   =>   if (t0 + 1 <= n - 1 && t0 + 32 <= n - 1)   // t0: lane 0's t
//                                        v = vector load at &x[t0 + 1];
//                                      else
//                                        v = gather;
//
// Conditions are guessed to be uniform in the same way, so `i < n` is usually one scalar
// comparison.
#pragma once

#include "cpu_compiler/analysis/flow.hpp"
#include "cpu_compiler/simd/lanes.hpp"

namespace kp::cpu_compiler {

/// If `holds`, each active lane has `base + lane * stride`. All three are scalars computed at run
/// time, so one branch can choose a vector access without ever forming a vector of addresses.
struct Guess {
  Value* base;
  Value* stride;  ///< In bytes, as an `i64`, for a pointer.
  Value* holds;

  [[nodiscard]] bool is_uniform() const {
    return PatternMatch::match(stride, PatternMatch::m_Zero());
  }
};

/// Whether `make_guess` has a rule for this kind of instruction.
bool is_index_arithmetic(const Instruction& instruction);

/// Whether the user can do without a wide form when a guess holds.
bool takes_guess(const Use& use);

/// The index arithmetic that leads to an address, a branch or a division.
SmallPtrSet<const Value*, 32> steering_values(const Flow& flow);

/// A guess for `instruction`, given one for each of its operands or call arguments.
std::optional<Guess> make_guess(Lanes& lanes, Instruction& instruction, ArrayRef<Guess> operands);

/// Inserts a copy of `instruction` with its leading operands replaced. The copy may see the values
/// of an idle lane, so it promises nothing about overflow.
Instruction* copy_with(Builder& builder, const Instruction& instruction, ArrayRef<Value*> operands);

/// Erases a new instruction if it is a constant. Some choices cannot wait for the optimizer: the
/// source of a shuffle must be seen to be constant when the shuffle is built.
Value* folded(Instruction* instruction);

}  // namespace kp::cpu_compiler
