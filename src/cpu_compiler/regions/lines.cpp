#include "cpu_compiler/regions/lines.hpp"

#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/simd/guess.hpp"

namespace kp::cpu_compiler {
namespace {

/// The runs between the multiples of a smaller constant would be too short to pay.
constexpr unsigned least_divisor = 128;

/// The constant that a shift, or an `and` with low bits or high bits, divides by.
std::optional<APInt> power_divided_by(const Instruction& instruction) {
  const auto* constant = dyn_cast<ConstantInt>(instruction.getOperand(1));
  if (constant == nullptr) {
    return std::nullopt;
  }

  const APInt& bits = constant->getValue();
  switch (instruction.getOpcode()) {
    case Instruction::LShr:
    case Instruction::AShr:
      return APInt(bits.getBitWidth(), 1).shl(bits);
    case Instruction::And:
      if (bits.isMask()) {
        return bits + 1;
      }
      return bits.isNegatedPowerOf2() ? std::optional(-bits) : std::nullopt;
    default:
      return std::nullopt;
  }
}

bool is_given(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  return reads_launch(&instruction) ||
         (load != nullptr && primitive_of(load->getPointerOperand()) == Primitive::carried) ||
         is_contained({Primitive::thread_index, Primitive::block_index, Primitive::block_size,
                       Primitive::grid_size, Primitive::dynamic_shared_bytes, Primitive::carried},
                      primitive_of(&instruction));
}

bool can_be_line(const Value* value) {
  return value->getType()->isIntegerTy(32) || value->getType()->isIntegerTy(64);
}

}  // namespace

Lines::Lines(const Flow& flow, const Shapes& shapes, bool has_short_rows)
    : shapes_(shapes), has_short_rows_(has_short_rows), steering_(steering_values(flow)) {
  for (BasicBlock* block : flow.order()) {
    for (Instruction& value : *block) {
      const auto is_across = [&](const Value* operand) { return across_blocks_.contains(operand); };
      if (primitive_of(&value) == Primitive::block_index ||
          any_of(value.operand_values(), is_across)) {
        across_blocks_.insert(&value);
      }

      Stride found = find_stride(value);
      if (!found) {
        found = stride_for_a_while(value);
        if (found && (!shapes.stride(&value) || isa<ICmpInst>(value))) {
          speculated_.push_back(&value);
        }
      }
      if (found) {
        const unsigned bits = can_be_line(&value) ? value.getType()->getIntegerBitWidth() : 64;
        strides_[&value] = SignExtend64(*found, bits);
      }
    }
  }
}

Stride Lines::stride(const Value* value) const {
  if (!isa<Instruction>(value)) {
    return 0;
  }
  const auto found = strides_.find(value);
  return found == strides_.end() ? Stride() : found->second;
}

/// For a line without an end.
Stride Lines::find_stride(Instruction& instruction) const {
  if (is_given(instruction)) {
    return is_along_x(&instruction, Primitive::thread_index) ? 1 : 0;
  }
  if (!is_index_arithmetic(instruction) && !isa<CastInst, FCmpInst, BinaryOperator>(instruction)) {
    return std::nullopt;
  }
  if (all_of(instruction.operand_values(), [&](Value* value) { return stride(value) == 0; })) {
    return 0;
  }
  if (!can_be_line(&instruction)) {
    return std::nullopt;
  }

  const Value* first = instruction.getOperand(0);
  if (isa<TruncInst, FreezeInst>(instruction) ||
      (isa<ZExtInst>(instruction) && primitive_of(first) == Primitive::thread_index)) {
    return stride(first);
  }
  if (isa<SelectInst>(instruction)) {
    const Stride chosen = stride(instruction.getOperand(1));
    return stride(first) == 0 && chosen == stride(instruction.getOperand(2)) ? chosen : Stride();
  }
  return isa<BinaryOperator>(instruction)
             ? linear_stride(instruction, stride(first), stride(instruction.getOperand(1)))
             : Stride();
}

Stride Lines::stride_for_a_while(Instruction& instruction) const {
  const auto is_known = [&](const Value* value) { return stride(value).has_value(); };
  if (!is_index_arithmetic(instruction) || !all_of(instruction.operand_values(), is_known)) {
    return std::nullopt;
  }

  // Each rule is for a single operand that moves.
  const auto moving = to_vector(make_filter_range(
      instruction.operand_values(), [&](const Value* value) { return stride(value) != 0; }));
  if (moving.size() != 1) {
    return std::nullopt;
  }
  if (isa<BinaryOperator>(instruction)) {
    return stride_of_division(instruction);
  }

  const bool ends_early = has_short_rows_ && !across_blocks_.contains(&instruction);
  if (isa<ICmpInst>(instruction)) {
    return ends_early ? Stride() : 0;
  }

  // A clamp of mere data is as quick in a vector, and may well bind.
  const bool is_clamp = isa<MinMaxIntrinsic, SelectInst>(instruction) && !ends_early;
  const bool is_extension = isa<SExtInst, ZExtInst>(instruction) && can_be_line(&instruction);
  return (is_clamp || is_extension) && steering_.contains(&instruction) ? stride(moving.front())
                                                                        : Stride();
}

Stride Lines::stride_of_division(Instruction& instruction) const {
  if (stride(instruction.getOperand(0)) != 1 || shapes_.stride(&instruction)) {
    return std::nullopt;
  }

  if (instruction.isIntDivRem()) {
    const auto* divisor = dyn_cast<ConstantInt>(instruction.getOperand(1));
    if (divisor != nullptr && divisor->getValue().slt(least_divisor)) {
      return std::nullopt;
    }
    return takes_remainder(instruction.getOpcode()) ? 1 : 0;
  }

  const std::optional<APInt> power = power_divided_by(instruction);
  if (!power || power->slt(least_divisor) || !steering_.contains(&instruction)) {
    return std::nullopt;
  }
  const bool keeps_low_bits = instruction.getOpcode() == Instruction::And &&
                              cast<ConstantInt>(instruction.getOperand(1))->getValue().isMask();
  return keeps_low_bits ? 1 : 0;
}

Value* RunStart::value_of(Value* value) {
  if (const auto* parameter = dyn_cast<Argument>(value)) {
    return builder_.GetInsertBlock()->getParent()->getArg(parameter->getArgNo());
  }
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) {
    return value;
  }
  if (Value* known = values_.lookup(value)) {
    return known;
  }

  const auto operands = map_to_vector(instruction->operand_values(),
                                      [&](Value* operand) { return value_of(operand); });
  Value* start = nullptr;
  if (is_along_x(value, Primitive::thread_index)) {
    start = call_primitive(builder_, Primitive::run_start, value->getType());
  } else if (PatternMatch::match(value, PatternMatch::m_DisjointOr(PatternMatch::m_Value(),
                                                                   PatternMatch::m_Value()))) {
    // The first thread may not come to this instruction, and then its bits need not be disjoint.
    start = builder_.CreateAdd(operands[0], operands[1]);
  } else {
    start = copy_with(builder_, *instruction, operands);
  }
  values_[value] = start;
  return start;
}

std::vector<Value*> RunStart::rooms() {
  for (const auto& [value, start] : values_) {
    add_rooms_of(*cast<Instruction>(value));
  }
  return std::move(rooms_);
}

void RunStart::add_rooms_of(Instruction& instruction) {
  const auto moves = [&](const Value* value) { return lines_.stride(value) != 0; };
  if (none_of(instruction.operand_values(), moves) || isa<TruncInst, FreezeInst>(instruction)) {
    return;
  }

  Value* first = instruction.getOperand(0);
  if (isa<SExtInst, ZExtInst>(instruction)) {
    limit_at_wrap(first, isa<SExtInst>(instruction));
    return;
  }

  Value* second = instruction.getOperand(1);
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
    limit_at_bound(comparison->getPredicate(), first, second);
  } else if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) {
    if (!moves(first)) {
      std::swap(first, second);
    }
    const auto wins = CmpInst::getNonStrictPredicate(extreme->getPredicate());
    require(builder_.CreateICmp(wins, value_of(first), value_of(second)));
    limit_at_bound(wins, first, second);
  } else if (isa<SelectInst>(instruction)) {
    if (moves(second) != moves(instruction.getOperand(2))) {
      require(moves(second) ? value_of(first) : builder_.CreateNot(value_of(first)));
    }
  } else if (!linear_stride(instruction, 1, 1)) {
    limit_at_multiple(instruction);
  }
}

/// Leaves no room unless `condition` holds.
void RunStart::require(Value* condition) {
  rooms_.push_back(builder_.CreateSExt(condition, builder_.getInt32Ty()));
}

void RunStart::limit(Value* distance, const Value* line) {
  const APInt stride(distance->getType()->getIntegerBitWidth(), lines_.stride(line).value_or(1),
                     /*isSigned=*/true);
  rooms_.push_back(builder_.CreateUDiv(distance, builder_.getInt(stride.abs())));
}

void RunStart::limit_at_wrap(Value* line, bool is_signed) {
  if (primitive_of(line) == Primitive::thread_index || !wraps_.emplace(line, is_signed).second) {
    return;
  }

  const unsigned bits = line->getType()->getIntegerBitWidth();
  const APInt lowest = is_signed ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
  limit(lines_.stride(line) > 0 ? builder_.CreateSub(builder_.getInt(~lowest), value_of(line))
                                : builder_.CreateSub(value_of(line), builder_.getInt(lowest)),
        line);
}

/// Numbers lie on a circle, on which a comparison changes its answer at the bound and where they
/// wrap. The distance to a bound that is already behind is nearly the whole circle.
void RunStart::limit_at_bound(CmpInst::Predicate predicate, Value* left, Value* right) {
  if (lines_.stride(left) == 0) {
    limit_at_bound(CmpInst::getSwappedPredicate(predicate), right, left);
    return;
  }

  const bool rises = lines_.stride(left) > 0;
  Value* gap = rises ? builder_.CreateSub(value_of(right), value_of(left))
                     : builder_.CreateSub(value_of(left), value_of(right));
  Value* one = ConstantInt::get(gap->getType(), 1);
  if (CmpInst::isEquality(predicate)) {
    limit(builder_.CreateBinaryIntrinsic(Intrinsic::usub_sat, gap, one), left);
    return;
  }

  // On the way up, `<` and `>=` change at the bound itself, and `<=` and `>` just after it.
  const bool changes_at_bound = (ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate)) == rises;
  limit(changes_at_bound ? builder_.CreateSub(gap, one) : gap, left);
  limit_at_wrap(left, CmpInst::isSigned(predicate));
}

/// The dividend has stride 1. Only one that is not negative, with a positive divisor, has any room.
void RunStart::limit_at_multiple(Instruction& division) {
  Value* line = division.getOperand(0);
  const std::optional<APInt> power = power_divided_by(division);
  Value* divisor = power ? builder_.getInt(*power) : value_of(division.getOperand(1));
  require(builder_.CreateICmpSGT(divisor, Constant::getNullValue(divisor->getType())));
  require(builder_.CreateIsNotNeg(value_of(line)));
  limit_at_wrap(line, /*is_signed=*/true);

  // The same kind of division as the kernel's, so that one instruction gives both results.
  const bool is_signed = is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode());
  Value* remainder = builder_.CreateBinOp(is_signed ? Instruction::SRem : Instruction::URem,
                                          value_of(line), divisor);
  limit(builder_.CreateAdd(divisor, builder_.CreateNot(remainder)), line);
}

}  // namespace kp::cpu_compiler
