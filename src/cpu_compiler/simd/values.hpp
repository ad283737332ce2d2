// Widening: what each value of a region becomes in the code for a group. Its shape decides.
//
//     m = n * 2          uniform       =>      mul i32
//     i = m + t          stride 1      =>      add i32, for lane 0 alone
//     w = v * 2.0f       varying       =>      fmul <32 x float>
//     f = (float)i       varying       =>      sitofp of <i, i + 1, ..., i + 31>
#pragma once

#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/simd/guess.hpp"

namespace kp::cpu_compiler {

/// A comparison of a value that has stride 1 with a uniform bound.
struct Cut {
  CmpInst::Predicate predicate;
  Value* line;
  Value* bound;

  /// `>=` and `>` choose the lanes that `<` and `<=` leave.
  [[nodiscard]] bool chooses_lowest() const {
    return ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate);
  }
};

/// A value with a stride is kept as a scalar, that of lane 0. A varying one is kept wide, and may
/// have a guess as well. Wide forms that may never be needed are built where they are asked for.
class Values {
 public:
  Values(Lanes& lanes, const Flow& flow, const Shapes& shapes);

  Lanes& lanes;
  const Shapes& shapes;
  bool is_short = false;  ///< Code for long rows, which can afford to grow.
  bool is_rare = false;   ///< Code for the groups at an image's edge, best kept short.

  Value* scalar(Value* value) const;
  Value* wide(Value* value);
  /// The scalar of a uniform value, and otherwise the wide form.
  Value* compact(Value* value) { return shapes.is_uniform(value) ? scalar(value) : wide(value); }
  Lanes::Operand operand(Value* value) { return {compact(value), value->getType()}; }
  std::optional<Guess> guess(Value* value);
  [[nodiscard]] bool is_in_loop(const Instruction& instruction) const {
    return flow_.loops.getLoopFor(instruction.getParent()) != nullptr;
  }
  /// The stride within each run of 8 lanes, which `t % 16` has even in a wider group.
  Stride stride_in_register(const Value* value);
  /// The lanes in which `condition` holds. The bits of idle ones mean nothing.
  Value* mask_of(Value* condition);
  /// An `i1` that is true only if `condition` has this `outcome` in all lanes, as it usually has if
  /// they agree. Null if only a vector can tell.
  Value* all_have(Value* condition, bool outcome);
  /// The mask, as the signs of a wide `i32`.
  Value* signs_of(Value* condition, unsigned depth = 0);
  /// Whether the mask usually takes no vector.
  bool is_scalar_condition(Value* condition);

  /// `form` is the scalar if `value` has a stride, and else the wide form.
  void define(const Value* value, Value* form) { forms_[value] = form; }
  void define_guess(const Value* value, Guess guess) { guesses_[value] = guess; }

  /// Defines an instruction that has no effect. False if that takes a loop over lanes.
  bool compute(Instruction& instruction, Value* mask);
  /// A loop over lanes that runs copies of `instruction`, each after a call of `prepare(lane)`.
  Value* replicate(Instruction& instruction, Value* mask,
                   function_ref<void(Value*)> prepare = nullptr);

 private:
  Value* mask_of_cuts(Value* condition);
  Value* lanes_below(const Cut& cut);
  Value* compute_scalar(Instruction& instruction);
  Value* extended_scalar(Value* value, Type* type, bool is_signed);
  std::optional<Guess> compute_guess(Instruction& instruction);
  bool defer(Instruction& instruction);
  Value* widen(Instruction& instruction);
  Value* widen_division(Instruction& division, const std::optional<Guess>& guessed, Value* mask);
  Value* widen_intrinsic(IntrinsicInst& call);
  /// `base`, `base + stride`, `base + 2 * stride` and so on.
  Value* ramp(Value* base, Value* stride);

  const Flow& flow_;
  std::optional<Shapes> in_registers_;
  DenseMap<const Value*, Value*> forms_;
  DenseMap<const Value*, Guess> guesses_;
  /// Values that lead to an address, a branch or a division; and to nothing but the first two.
  SmallPtrSet<const Value*, 32> worth_guessing_;
  SmallPtrSet<const Value*, 32> only_guessed_;
  /// For each value whose wide form is put off, how many instructions it takes to build.
  DenseMap<const Value*, unsigned> deferred_costs_;
};

}  // namespace kp::cpu_compiler
