// Builds IR that has one value for each lane of a group. With 8 lanes:
//
//     float                    =>      <8 x float>
//     { i32, i1 }              =>      { <8 x i32>, <8 x i1> }
//     which lanes are active   =>      an i32, such as 0b00001111
//     any other operation      =>      a loop over the set bits of the mask (scalarization)
#pragma once

#include "cpu_compiler/processors/processor.hpp"

namespace kp::cpu_compiler {

/// A "wide" value has an element for each lane: a vector for a number or a pointer, and a struct of
/// wide members for anything else. A mask is an `i32` with a bit for each active lane: LLVM handles
/// vectors of `i1` poorly across blocks, and scalar registers are the ones to spare.
class Lanes : public Builder {
 public:
  Lanes(Function& function, unsigned width, abi::InstructionSet instruction_set);

  /// How many 32-bit values one of its registers holds. NEON takes two registers for them.
  static constexpr unsigned avx2_width = 8;

  const unsigned width;
  const Processor& processor;
  // As in `InstructionSetTraits`.
  const bool has_masked_access;
  const bool has_mask_registers;

  [[nodiscard]] Type* wide_type(Type* type) const;
  Value* splat(Value* scalar);
  Value* part(Value* vector, unsigned first, unsigned count);
  /// 0, `stride`, 2 * `stride` and so on.
  Constant* steps(Type* type, std::int64_t stride) const;
  /// `chosen` where `condition`, a wide or a single `i1`, holds; `otherwise` elsewhere.
  Value* blend(Value* condition, Value* chosen, Value* otherwise);

  /// From a wide `i1` to a mask, and back.
  Value* mask_of(Value* conditions);
  Value* expand(Value* mask);
  Value* expand_part(Value* mask, unsigned first, unsigned count);
  /// An `i8`, for the lanes from `first` on.
  Value* bits_in_register(Value* mask, unsigned first);
  Value* any(Value* mask);
  Value* every(Value* mask) { return CreateICmpEQ(mask, all_lanes()); }
  Constant* all_lanes() { return getInt32(maskTrailingOnes<std::uint32_t>(width)); }
  Value* all_or_none(Value* condition) { return CreateSelect(condition, all_lanes(), getInt32(0)); }

  /// AVX2 blends and gathers by the signs of a wide `i32`. A mask that comes from vectors keeps
  /// that form beside its bits, and LLVM drops whichever is not used.
  Value* signs_of(Value* mask);
  void keep_signs(const Value* mask, Value* signs) { signs_[mask] = signs; }
  [[nodiscard]] bool has_signs(const Value* mask) const { return signs_.contains(mask); }

  /// The conjunction of two `i1`s, of which the second may be undefined if the first is false.
  Value* both(Value* first, Value* second);

  /// Between the `i64` in which the loop over a row counts, and a thread's index. LLVM would not
  /// see that the one undoes the other.
  Value* narrow_index(Value* index) { return CreateTrunc(index, getInt32Ty(), "", true, true); }
  Value* widen_index(Value* index);

  /// A variable that becomes SSA form later.
  AllocaInst* variable(Type* type);
  Value* read(AllocaInst* variable) { return CreateLoad(variable->getAllocatedType(), variable); }
  BasicBlock* new_block();

  void when(Value* condition, function_ref<void()> body);
  enum class Odds : std::uint8_t { unknown, usually };
  void branch(Value* condition, function_ref<void()> if_so, function_ref<void()> if_not,
              Odds odds = Odds::unknown);
  /// Goes on from here if `condition` holds, as it usually does.
  void leave_unless(Value* condition, BasicBlock* elsewhere);
  /// A loop that goes round while `body` gives true.
  void repeat(function_ref<Value*()> body);
  /// A loop from 0 to `end`, which is a multiple of `step` and not 0.
  void count_to(Value* end, Value* step, function_ref<void(Value*)> body);
  /// The result, if there is one, of `usual` when `condition` holds, and else of `rare`.
  Value* either(Value* condition, function_ref<Value*()> usual, function_ref<Value*()> rare);

  /// `value` is either wide or the same for all lanes; `type` is what one lane has.
  struct Operand {
    Value* value;
    Type* type;
  };
  using LaneBody = function_ref<Value*(Value* lane, ArrayRef<Value*> operands)>;
  /// Loops over the lanes of a mask that is not empty, lowest first, and collects what `body`
  /// returns into a wide value. This is the fallback that can do anything.
  Value* each_lane(Value* mask, ArrayRef<Operand> operands, LaneBody body);
  /// The same for a body of an instruction or two, which is unrolled if all lanes are active.
  Value* each_lane_unrolled(Value* mask, ArrayRef<Operand> operands, LaneBody body);

  /// Memory for a wide value that is needed only until the next call with this `purpose`.
  AllocaInst* temporary(Type* type, unsigned purpose);

 private:
  class Spill;
  using LaneLoop = function_ref<void(function_ref<void(Value* lane)>)>;
  Value* collect_lanes(ArrayRef<Operand> operands, LaneBody body, LaneLoop loop);

  Function& function_;
  DenseMap<std::pair<Type*, unsigned>, AllocaInst*> temporaries_;
  DenseMap<const Value*, Value*> signs_;
};

}  // namespace kp::cpu_compiler
