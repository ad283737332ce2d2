// A guess treats the lanes' values as points on a line. Lane 0's value is always computed by the
// instruction itself, so a rule only has to give the stride, and to `require` what makes it right.
// Nearly every rule argues from the two ends: if the line does not wrap, every lane lies between
// the first and the last, and what is monotonic and holds at both ends holds for all.
#include "cpu_compiler/simd/guess.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {
namespace {

/// Applies one rule, and gathers the conditions under which its result is right.
class Guesser {
 public:
  Guesser(Lanes& lanes, Instruction& instruction, ArrayRef<Guess> operands)
      : lanes_(lanes), instruction_(instruction), operands_(operands), holds_(lanes.getTrue()) {}

  std::optional<Guess> run() {
    for (const Guess& operand : operands_) {
      require(operand.holds);
    }
    Value* stride = find_stride();
    if (stride == nullptr) {
      return std::nullopt;
    }

    const auto bases = map_to_vector(operands_, [](const Guess& operand) { return operand.base; });
    return Guess{copy_with(lanes_, instruction_, bases), stride, holds_};
  }

 private:
  /// Null if there is no rule, or if its guess would seldom hold.
  Value* find_stride() {
    if (all_of(operands_, std::mem_fn(&Guess::is_uniform))) {
      return uniform();
    }
    if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction_)) {
      return choose_extreme(*extreme);
    }

    const Guess& a = operands_.front();
    const Guess& b = operands_.back();
    Type* type = instruction_.getType();
    switch (instruction_.getOpcode()) {
      case Instruction::Add:
        return lanes_.CreateAdd(a.stride, b.stride);
      case Instruction::Sub:
        return lanes_.CreateSub(a.stride, b.stride);
      case Instruction::Mul:
        return multiply(a, b);
      case Instruction::Shl:
        return b.is_uniform() ? lanes_.CreateShl(a.stride, b.base) : nullptr;
      case Instruction::Trunc:
      case Instruction::PtrToInt:
        return type->isIntegerTy(1) ? nullptr : lanes_.CreateTrunc(a.stride, type);
      case Instruction::Freeze:
        return a.stride;
      case Instruction::IntToPtr:
        return a.base->getType()->isIntegerTy(64) ? a.stride : nullptr;
      case Instruction::SExt:
      case Instruction::ZExt:
        return extend(a, type, isa<SExtInst>(instruction_));
      case Instruction::GetElementPtr:
        return address_stride();
      case Instruction::Select:
        return select(operands_[0], operands_[1], operands_[2]);
      case Instruction::ICmp:
        return compare(cast<ICmpInst>(instruction_).getPredicate(), a, b);
      case Instruction::Or:
      case Instruction::And:
      case Instruction::Xor:
        return bitwise(a, b);
      default:
        return b.is_uniform() ? divide(a, b.base) : nullptr;
    }
  }

  void require(Value* condition) { holds_ = lanes_.both(holds_, condition); }

  Value* uniform() {
    Type* type = instruction_.getType();
    return ConstantInt::get(type->isPointerTy() ? lanes_.getInt64Ty() : type, 0);
  }

  /// The last lane's value, requiring that there is no wrap on the way to it.
  Value* last(const Guess& guess, bool is_signed) {
    if (guess.is_uniform()) {
      return guess.base;
    }

    // First, the span from the first lane to the last must not itself overflow. So the stride has
    // to be between -limit and limit, which is one unsigned comparison once `limit` is added.
    Type* type = guess.stride->getType();
    const APInt limit = APInt::getSignedMaxValue(type->getIntegerBitWidth()).udiv(lanes_.width);
    require(lanes_.CreateICmpULE(lanes_.CreateAdd(guess.stride, lanes_.getInt(limit)),
                                 lanes_.getInt(limit.shl(1))));
    Value* span = lanes_.CreateMul(guess.stride, ConstantInt::get(type, lanes_.width - 1));

    // Then adding it has wrapped exactly if the value moved the other way. In 8 unsigned bits,
    // 250 + 7 is 1: it fell, though the span is positive.
    Value* end = lanes_.CreateAdd(guess.base, span);
    const auto less = is_signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
    Value* falls = lanes_.CreateICmp(less, end, guess.base);
    require(lanes_.CreateICmpEQ(falls, lanes_.CreateIsNeg(span)));
    return end;
  }

  void require_no_wrap(const Guess& guess, bool is_signed) { last(guess, is_signed); }

  /// A stride is signed, even that of an unsigned value.
  Value* extend(const Guess& guess, Type* type, bool is_signed) {
    require_no_wrap(guess, is_signed);
    return lanes_.CreateSExt(guess.stride, type);
  }

  /// A product is on a line only if one factor is the same for all lanes.
  Value* multiply(const Guess& a, const Guess& b) {
    if (b.is_uniform()) {
      return lanes_.CreateMul(a.stride, b.base);
    }
    if (a.is_uniform()) {
      return lanes_.CreateMul(b.stride, a.base);
    }
    return nullptr;
  }

  /// A guess for a condition is always that all lanes agree.
  Value* select(const Guess& condition, const Guess& chosen, const Guess& otherwise) {
    if (chosen.stride == otherwise.stride) {
      return chosen.stride;
    }
    return lanes_.CreateSelect(condition.base, chosen.stride, otherwise.stride);
  }

  Value* address_stride() {
    Value* stride = operands_.front().stride;
    auto step = gep_type_begin(instruction_);
    for (const Guess& index : operands_.drop_front()) {
      if (!index.is_uniform()) {
        Value* wide = index.stride;
        if (!index.base->getType()->isIntegerTy(64)) {
          wide = extend(index, lanes_.getInt64Ty(), /*is_signed=*/true);
        }
        const TypeSize size = step.getSequentialElementStride(instruction_.getDataLayout());
        stride = lanes_.CreateAdd(stride, lanes_.CreateMul(wide, lanes_.getInt64(size)));
      }
      ++step;
    }
    return stride;
  }

  /// Requires that all lanes agree. Two lines cross at most once, so it is enough that the ends do.
  Value* compare(CmpInst::Predicate predicate, const Guess& a, const Guess& b) {
    if (!a.base->getType()->isIntegerTy()) {
      return nullptr;
    }

    // No lane is expected to be equal. Zero is the lowest unsigned number, so a difference that
    // does not wrap can only touch it at one of its ends.
    if (ICmpInst::isEquality(predicate)) {
      const Guess gap = {lanes_.CreateSub(a.base, b.base), lanes_.CreateSub(a.stride, b.stride)};
      require(lanes_.CreateIsNotNull(gap.base));
      require(lanes_.CreateIsNotNull(last(gap, /*is_signed=*/false)));
      return uniform();
    }

    Value* last_a = last(a, ICmpInst::isSigned(predicate));
    Value* last_b = last(b, ICmpInst::isSigned(predicate));
    Value* first_answer = lanes_.CreateICmp(predicate, a.base, b.base);
    require(lanes_.CreateICmpEQ(first_answer, lanes_.CreateICmp(predicate, last_a, last_b)));
    return uniform();
  }

  /// A clamp against a uniform bound is expected to leave the value alone.
  Value* choose_extreme(const MinMaxIntrinsic& extreme) {
    const unsigned kept_index = operands_[0].is_uniform() ? 1 : 0;
    const Guess& kept = operands_[kept_index];
    const Guess& bound = operands_[1 - kept_index];

    const auto wins = CmpInst::getNonStrictPredicate(extreme.getPredicate());
    Value* last_kept = last(kept, extreme.isSigned());
    Value* last_bound = last(bound, extreme.isSigned());
    require(lanes_.CreateICmp(wins, kept.base, bound.base));
    require(lanes_.CreateICmp(wins, last_kept, last_bound));
    return kept.stride;
  }

  Value* bitwise(const Guess& a, const Guess& b) {
    // A disjoint `or` is a sum in the active lanes. Lane 0 may be idle, so that is tested for it.
    const auto* either = dyn_cast<PossiblyDisjointInst>(&instruction_);
    if (either != nullptr && either->isDisjoint()) {
      require(lanes_.CreateIsNull(lanes_.CreateAnd(a.base, b.base)));
      return lanes_.CreateAdd(a.stride, b.stride);
    }

    if (a.is_uniform()) {
      return apply_bits(b, a.base);
    }
    if (b.is_uniform()) {
      return apply_bits(a, b.base);
    }
    return nullptr;
  }

  /// `value & bits`, `value | bits` or `value ^ bits`, where all lanes have the same `bits`.
  ///
  /// The operation treats some run of low bits alike: it keeps them all, or it clears them all.
  /// Suppose that the lanes differ only within that run. Then their high bits are the same, and
  /// stay the same whatever is done to them. So the stride is kept with the run, or cleared with
  /// it.
  ///
  /// Take `i & 63` with 8 lanes, which keeps a run of 6 bits:
  ///
  ///     run              00111111
  ///     i is 72 to 79    01001000 ^ 01001111 = 00000111    within the run: 8 to 15, stride 1
  ///     i is 60 to 67    00111100 ^ 01000011 = 01111111    beyond it: 60 to 63, then 0 to 3
  ///
  /// `i & ~63` clears the same run, so it is 64 in all lanes of the first group.
  Value* apply_bits(const Guess& value, Value* bits) {
    // `or` and `xor` keep the bits where `bits` has zeros. `and` keeps those where it has ones,
    // unless it is an even constant: then the run is the zeros at its end, which it clears.
    const auto* constant = dyn_cast<ConstantInt>(bits);
    const bool is_and = instruction_.getOpcode() == Instruction::And;
    const bool clears_run = is_and && constant != nullptr && !constant->getValue()[0];
    Value* zeros_in_run = is_and && !clears_run ? lanes_.CreateNot(bits) : bits;
    Value* run = trailing_zeros_as_mask(zeros_in_run);

    // As in `i & 3`: too short a run to hold a group with a stride.
    const auto* known_run = dyn_cast<ConstantInt>(run);
    if (known_run != nullptr && known_run->getValue().ult(lanes_.width - 1)) {
      return nullptr;
    }

    // If the two ends agree above the run, so does every number between them.
    Value* differing = lanes_.CreateXor(value.base, last(value, /*is_signed=*/false));
    require(lanes_.CreateICmpULE(differing, run));
    return clears_run ? uniform() : value.stride;
  }

  /// 0b0111 for 0b11000, and all ones for zero. `x & -x` is the lowest set bit of `x`.
  Value* trailing_zeros_as_mask(Value* number) {
    Value* lowest_bit = lanes_.CreateAnd(number, lanes_.CreateNeg(number));
    return lanes_.CreateSub(lowest_bit, ConstantInt::get(number->getType(), 1));
  }

  /// Quotients, remainders and right shifts. A group is expected to share one quotient, as `i / n`
  /// does unless the group straddles a multiple of `n`. The remainder then keeps the stride.
  Value* divide(const Guess& value, Value* divisor) {
    const unsigned opcode = instruction_.getOpcode();
    const bool is_signed =
        is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr}, opcode);

    if (const auto* constant = dyn_cast<ConstantInt>(divisor)) {
      const std::uint64_t count = constant->getLimitedValue(INT32_MAX);
      const std::uint64_t size = instruction_.isShift() ? 1ULL << std::min(count, 63UL) : count;

      // A shift that divides the stride exactly: `4 * t >> 2` has stride 1.
      const auto* stride = dyn_cast<ConstantInt>(value.stride);
      if (instruction_.isShift() && stride != nullptr && stride->getZExtValue() % size == 0) {
        require_no_wrap(value, is_signed);
        return lanes_.CreateAShr(value.stride, divisor);
      }
      // As in `i / 3`: every group has several quotients.
      if (size < lanes_.width) {
        return nullptr;
      }
    }

    auto division = static_cast<Instruction::BinaryOps>(opcode);
    if (takes_remainder(opcode)) {
      division = is_signed ? Instruction::SDiv : Instruction::UDiv;
    }
    Value* last_quotient = lanes_.CreateBinOp(division, last(value, is_signed), divisor);
    require(lanes_.CreateICmpEQ(lanes_.CreateBinOp(division, value.base, divisor), last_quotient));
    return takes_remainder(opcode) ? value.stride : uniform();
  }

  Lanes& lanes_;
  Instruction& instruction_;
  ArrayRef<Guess> operands_;
  Value* holds_;
};

}  // namespace

bool is_index_arithmetic(const Instruction& instruction) {
  const auto is_index = [](const Value* value) {
    return value->getType()->isIntOrPtrTy() && value->getType()->getScalarSizeInBits() <= 64;
  };
  return isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst, SelectInst, FreezeInst,
             MinMaxIntrinsic>(instruction) &&
         is_index(&instruction) && all_of(instruction.operand_values(), is_index);
}

bool takes_guess(const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  const unsigned address_operand = isa<StoreInst>(user) ? 1 : 0;
  const bool has_address =
      accessed_address(user) != nullptr ||
      is_contained({Primitive::watch, Primitive::guard, Primitive::prefetch}, primitive_of(user));
  const bool is_address = has_address && use.getOperandNo() == address_operand;
  return is_address || isa<BranchInst>(user);
}

SmallPtrSet<const Value*, 32> steering_values(const Flow& flow) {
  SmallPtrSet<const Value*, 32> found;
  const auto steers = [&](const Use& use) {
    return takes_guess(use) || found.contains(use.getUser());
  };

  // Backwards, so that a value's users have been judged before it.
  for (BasicBlock* block : reverse(flow.order())) {
    for (const Instruction& value : reverse(*block)) {
      if (is_index_arithmetic(value) && (value.isIntDivRem() || any_of(value.uses(), steers))) {
        found.insert(&value);
      }
    }
  }
  return found;
}

std::optional<Guess> make_guess(Lanes& lanes, Instruction& instruction, ArrayRef<Guess> operands) {
  return Guesser(lanes, instruction, operands).run();
}

Value* folded(Instruction* instruction) {
  Constant* constant = ConstantFoldInstruction(instruction, instruction->getDataLayout());
  // A division by zero must live to be guarded.
  if (constant == nullptr ||
      (instruction->isIntDivRem() && !isSafeToSpeculativelyExecute(instruction))) {
    return instruction;
  }
  instruction->eraseFromParent();
  return constant;
}

Instruction* copy_with(Builder& builder, const Instruction& instruction,
                       ArrayRef<Value*> operands) {
  Instruction* copy = instruction.clone();
  for (const auto [index, operand] : enumerate(operands)) {
    copy->setOperand(index, operand);
  }

  copy->dropPoisonGeneratingAnnotations();
  copy->setMetadata(LLVMContext::MD_alias_scope, nullptr);
  copy->setMetadata(LLVMContext::MD_noalias, nullptr);
  copy->setDebugLoc({});
  return builder.Insert(copy);
}

}  // namespace kp::cpu_compiler
