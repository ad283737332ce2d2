#include "cpu_compiler/simd/guess.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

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
  Value* find_stride() {
    if (all_of(operands_, std::mem_fn(&Guess::is_uniform))) {
      return uniform();
    }
    const Guess& a = operands_.front();
    const Guess& b = operands_.back();
    Type* type = instruction_.getType();
    if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction_)) {
      return choose_extreme(*extreme);
    }
    switch (instruction_.getOpcode()) {
      case Instruction::Add:
        return lanes_.CreateAdd(a.stride, b.stride);
      case Instruction::Sub:
        return lanes_.CreateSub(a.stride, b.stride);
      case Instruction::Mul:
        return b.is_uniform()   ? lanes_.CreateMul(a.stride, b.base)
               : a.is_uniform() ? lanes_.CreateMul(b.stride, a.base)
                                : nullptr;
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
        return operands_[1].stride == b.stride
                   ? b.stride
                   : lanes_.CreateSelect(a.base, operands_[1].stride, b.stride);
      case Instruction::ICmp:
        return compare(cast<ICmpInst>(instruction_).getPredicate(), a, b) ? uniform() : nullptr;
      case Instruction::Or:
        if (cast<PossiblyDisjointInst>(instruction_).isDisjoint()) {
          require(lanes_.CreateIsNull(lanes_.CreateAnd(a.base, b.base)));
          return lanes_.CreateAdd(a.stride, b.stride);
        }
        [[fallthrough]];
      case Instruction::And:
      case Instruction::Xor:
        return a.is_uniform() ? bitwise(b, a.base) : b.is_uniform() ? bitwise(a, b.base) : nullptr;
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
    Type* type = guess.stride->getType();
    const unsigned bits = type->getIntegerBitWidth();
    const APInt limit = APInt::getSignedMaxValue(bits).udiv(lanes_.width);
    require(lanes_.CreateICmpULE(lanes_.CreateAdd(guess.stride, lanes_.getInt(limit)),
                                 lanes_.getInt(limit.shl(1))));
    Value* span = lanes_.CreateMul(guess.stride, ConstantInt::get(type, lanes_.width - 1));
    Value* end = lanes_.CreateAdd(guess.base, span);
    Value* falls =
        lanes_.CreateICmp(is_signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, end, guess.base);
    require(lanes_.CreateICmpEQ(falls, lanes_.CreateIsNeg(span)));
    return end;
  }

  Value* extend(const Guess& guess, Type* type, bool is_signed) {
    last(guess, is_signed);
    return lanes_.CreateSExt(guess.stride, type);
  }

  Value* address_stride() {
    Value* stride = operands_.front().stride;
    auto step = gep_type_begin(instruction_);
    for (const Guess& index : operands_.drop_front()) {
      if (!index.is_uniform()) {
        Value* wide = index.base->getType()->isIntegerTy(64)
                          ? index.stride
                          : extend(index, lanes_.getInt64Ty(), true);
        const TypeSize size = step.getSequentialElementStride(instruction_.getDataLayout());
        stride = lanes_.CreateAdd(stride, lanes_.CreateMul(wide, lanes_.getInt64(size)));
      }
      ++step;
    }
    return stride;
  }

  /// Requires that all lanes agree. Two lines cross at most once, so it is enough that the ends do.
  bool compare(CmpInst::Predicate predicate, const Guess& a, const Guess& b) {
    if (!a.base->getType()->isIntegerTy()) {
      return false;
    }
    if (ICmpInst::isEquality(predicate)) {
      const Guess gap = {lanes_.CreateSub(a.base, b.base), lanes_.CreateSub(a.stride, b.stride)};
      require(lanes_.CreateIsNotNull(gap.base));
      require(lanes_.CreateIsNotNull(last(gap, false)));
      return true;
    }
    Value* last_a = last(a, ICmpInst::isSigned(predicate));
    Value* last_b = last(b, ICmpInst::isSigned(predicate));
    Value* first_answer = lanes_.CreateICmp(predicate, a.base, b.base);
    require(lanes_.CreateICmpEQ(first_answer, lanes_.CreateICmp(predicate, last_a, last_b)));
    return true;
  }

  /// A clamp against a uniform bound is expected to leave the value alone.
  Value* choose_extreme(const MinMaxIntrinsic& extreme) {
    const bool swapped = operands_[0].is_uniform();
    const Guess& kept = operands_[swapped ? 1 : 0];
    const Guess& bound = operands_[swapped ? 0 : 1];
    const auto predicate = CmpInst::getNonStrictPredicate(extreme.getPredicate());
    Value* last_kept = last(kept, extreme.isSigned());
    Value* last_bound = last(bound, extreme.isSigned());
    require(lanes_.CreateICmp(predicate, kept.base, bound.base));
    require(lanes_.CreateICmp(predicate, last_kept, last_bound));
    return kept.stride;
  }

  /// Lanes differ only in their low bits, and `other` must treat all of those alike.
  Value* bitwise(const Guess& value, Value* other) {
    const auto* constant = dyn_cast<ConstantInt>(other);
    const bool is_and = instruction_.getOpcode() == Instruction::And;
    const bool clears = is_and && constant != nullptr && !constant->getValue()[0];
    Value* disturbed = is_and && !clears ? lanes_.CreateNot(other) : other;
    Value* lowest = lanes_.CreateAnd(disturbed, lanes_.CreateNeg(disturbed));
    Value* below = lanes_.CreateSub(lowest, ConstantInt::get(other->getType(), 1));
    if (isa<ConstantInt>(below) && cast<ConstantInt>(below)->getValue().ult(lanes_.width - 1)) {
      return nullptr;
    }
    require(lanes_.CreateICmpULE(lanes_.CreateXor(value.base, last(value, false)), below));
    return clears ? uniform() : value.stride;
  }

  /// Quotients, remainders and right shifts. A group is expected to share one quotient.
  Value* divide(const Guess& value, Value* divisor) {
    const unsigned opcode = instruction_.getOpcode();
    const bool is_signed =
        is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr}, opcode);
    const bool is_remainder = opcode == Instruction::URem || opcode == Instruction::SRem;
    if (const auto* constant = dyn_cast<ConstantInt>(divisor)) {
      const std::uint64_t count = constant->getLimitedValue(INT32_MAX);
      const std::uint64_t size = instruction_.isShift() ? 1ULL << std::min(count, 63UL) : count;
      const auto* stride = dyn_cast<ConstantInt>(value.stride);
      if (instruction_.isShift() && stride != nullptr && stride->getZExtValue() % size == 0) {
        last(value, is_signed);
        return lanes_.CreateAShr(value.stride, divisor);
      }
      if (size < lanes_.width) {
        return nullptr;
      }
    }
    const auto quotient = static_cast<Instruction::BinaryOps>(!is_remainder ? opcode
                                                              : is_signed   ? Instruction::SDiv
                                                                            : Instruction::UDiv);
    Value* last_quotient = lanes_.CreateBinOp(quotient, last(value, is_signed), divisor);
    require(lanes_.CreateICmpEQ(lanes_.CreateBinOp(quotient, value.base, divisor), last_quotient));

    return is_remainder ? value.stride : uniform();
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
