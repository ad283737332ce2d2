#include "cpu_compiler/simd/values.hpp"

#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr unsigned max_deferred_cost = 16;

/// The intrinsics that both processors have vector code for. LLVM would unroll the others into
/// library calls.
constexpr auto vector_intrinsics = std::to_array<Intrinsic::ID>({
    Intrinsic::abs,      Intrinsic::bitreverse, Intrinsic::bswap,     Intrinsic::ceil,
    Intrinsic::copysign, Intrinsic::ctlz,       Intrinsic::ctpop,     Intrinsic::cttz,
    Intrinsic::fabs,     Intrinsic::floor,      Intrinsic::fma,       Intrinsic::fshl,
    Intrinsic::fshr,     Intrinsic::is_fpclass, Intrinsic::maximum,   Intrinsic::maxnum,
    Intrinsic::minimum,  Intrinsic::minnum,     Intrinsic::nearbyint, Intrinsic::rint,
    Intrinsic::round,    Intrinsic::roundeven,  Intrinsic::sadd_sat,  Intrinsic::smax,
    Intrinsic::smin,     Intrinsic::sqrt,       Intrinsic::ssub_sat,  Intrinsic::trunc,
    Intrinsic::uadd_sat, Intrinsic::umax,       Intrinsic::umin,      Intrinsic::usub_sat,
});

/// The operands that are data: all but a call's callee.
SmallVector<Value*> inputs_of(Instruction& instruction) {
  if (auto* call = dyn_cast<CallInst>(&instruction); call != nullptr && !call->isIndirectCall()) {
    return SmallVector<Value*>(call->args());
  }
  return SmallVector<Value*>(instruction.operands());
}

}  // namespace

Values::Values(Lanes& lanes, const Flow& flow, const Shapes& shapes)
    : lanes(lanes), shapes(shapes), flow_(flow), worth_guessing_(steering_values(flow)) {
  // Backwards, so that a value's users have been judged before it.
  const auto is_guessed = [&](const Use& use) {
    return takes_guess(use) || only_guessed_.contains(use.getUser());
  };
  for (BasicBlock* block : reverse(flow.order())) {
    for (const Instruction& value : reverse(*block)) {
      if (is_index_arithmetic(value) && !value.isIntDivRem() && all_of(value.uses(), is_guessed)) {
        only_guessed_.insert(&value);
      }
    }
  }
}

Value* Values::scalar(Value* value) const {
  return isa<Instruction, Argument>(value) ? forms_.at(value) : value;
}

Value* Values::ramp(Value* base, Value* stride) {
  Value* offsets = lanes.CreateMul(lanes.steps(stride->getType(), 1), lanes.splat(stride));
  return base->getType()->isPointerTy() ? lanes.CreatePtrAdd(base, offsets)
                                        : lanes.CreateAdd(lanes.splat(base), offsets);
}

Value* Values::wide(Value* value) {
  if (shapes.is_uniform(value)) {
    return lanes.splat(scalar(value));
  }
  if (shapes.stride(value)) {
    return ramp(scalar(value), guess(value)->stride);
  }
  return deferred_costs_.contains(value) ? widen(*cast<Instruction>(value)) : forms_.at(value);
}

std::optional<Guess> Values::guess(Value* value) {
  if (const Stride stride = shapes.stride(value)) {
    Type* type = value->getType()->isPointerTy() ? lanes.getInt64Ty() : value->getType();
    return Guess{scalar(value), ConstantInt::getSigned(type, *stride), lanes.getTrue()};
  }
  const auto found = guesses_.find(value);
  return found == guesses_.end() ? std::nullopt : std::optional(found->second);
}

Stride Values::stride_in_register(const Value* value) {
  if (!in_registers_) {
    in_registers_.emplace(flow_, GroupModel{shapes.model().layout, Lanes::avx2_width});
  }
  return in_registers_->stride(value);
}

bool Values::compute(Instruction& instruction, Value* mask) {
  if (shapes.stride(&instruction)) {
    define(&instruction, compute_scalar(instruction));
    return true;
  }

  const std::optional<Guess> guessed = compute_guess(instruction);
  if (guessed && defer(instruction)) {
    return true;
  }

  Value* form =
      instruction.isIntDivRem() ? widen_division(instruction, guessed, mask) : widen(instruction);
  define(&instruction, form);
  return form != nullptr;
}

/// Puts off a wide form that is only needed where a guess fails. Each such place builds it anew, so
/// it must be cheap.
bool Values::defer(Instruction& instruction) {
  if (!only_guessed_.contains(&instruction)) {
    return false;
  }

  unsigned cost = 1;
  for (const Value* input : inputs_of(instruction)) {
    cost += deferred_costs_.lookup(input);
  }
  if (cost > max_deferred_cost) {
    return false;
  }
  deferred_costs_[&instruction] = cost;
  return true;
}

/// x86 has no vector division, so a guess is worth a branch even where the result is only data.
Value* Values::widen_division(Instruction& division, const std::optional<Guess>& guessed,
                              Value* mask) {
  // LLVM makes a multiplication of this.
  const bool is_long = division.getType()->getScalarSizeInBits() > 32;
  if (!is_long && isa<Constant>(division.getOperand(1))) {
    return widen(division);
  }

  const auto in_full = [&] { return is_long ? replicate(division, mask) : widen(division); };
  if (!guessed) {
    return in_full();
  }
  return lanes.either(
      guessed->holds, [&] { return ramp(guessed->base, guessed->stride); }, in_full);
}

/// Lane 0's value. That lane may be idle, so the result is the one that makes the active lanes
/// right.
Value* Values::compute_scalar(Instruction& instruction) {
  using namespace PatternMatch;
  const bool strided = !shapes.is_uniform(&instruction);
  if (isa<SExtInst, ZExtInst>(instruction) &&
      (strided || primitive_of(instruction.getOperand(0)) == Primitive::run_start)) {
    return extended_scalar(instruction.getOperand(0), instruction.getType(),
                           extends_sign(instruction));
  }

  // A constant here makes `threadIdx.x % 32` as good as the lane number in a shuffle.
  const APInt* kept = nullptr;
  if (strided && match(&instruction, m_And(m_Value(), m_APInt(kept))) &&
      kept->getActiveBits() <= shapes.low_zeros(&instruction)) {
    return Constant::getNullValue(instruction.getType());
  }

  const auto operands = map_to_vector(inputs_of(instruction), [&](Value* input) {
    const bool is_short_index = isa<GetElementPtrInst>(instruction) && !shapes.is_uniform(input) &&
                                input->getType()->isIntegerTy();
    return is_short_index ? extended_scalar(input, lanes.getInt64Ty(), true) : scalar(input);
  });

  // Lane 0 may be idle, and then its bits need not be disjoint.
  if (strided && match(&instruction, m_DisjointOr(m_Value(), m_Value()))) {
    return lanes.CreateAdd(operands[0], operands[1]);
  }
  return folded(copy_with(lanes, instruction, operands));
}

/// Follows the reasoning of `Shapes::extended_stride`.
Value* Values::extended_scalar(Value* value, Type* type, bool is_signed) {
  if (type->isIntegerTy(64) &&
      is_contained({Primitive::thread_index, Primitive::run_start}, primitive_of(value))) {
    return lanes.widen_index(scalar(value));
  }

  auto* operation = dyn_cast<BinaryOperator>(value);
  if (operation == nullptr || value->getType() == type || shapes.is_uniform(value) ||
      shapes.aligned_span(value)) {
    // The scalar of an earlier extension may be negative even though no active lane is.
    return lanes.CreateIntCast(scalar(value), type,
                               is_signed || (isa<ZExtInst>(value) && !shapes.is_uniform(value)));
  }

  Value* left = extended_scalar(operation->getOperand(0), type, is_signed);
  Value* right = extended_scalar(operation->getOperand(1), type, is_signed);
  const auto opcode = operation->getOpcode();
  return lanes.CreateBinOp(opcode == Instruction::Or ? Instruction::Add : opcode, left, right);
}

std::optional<Guess> Values::compute_guess(Instruction& instruction) {
  if (!worth_guessing_.contains(&instruction)) {
    return std::nullopt;
  }

  SmallVector<Guess> operands;
  for (Value* input : inputs_of(instruction)) {
    const std::optional<Guess> known = guess(input);
    if (!known) {
      return std::nullopt;
    }
    operands.push_back(*known);
  }

  const std::optional<Guess> result = make_guess(lanes, instruction, operands);
  if (result) {
    define_guess(&instruction, *result);
  }
  return result;
}

/// Null if there is no vector form.
Value* Values::widen(Instruction& instruction) {
  if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    return widen_intrinsic(*call);
  }

  const auto has_vector_type = [](const Value* value) { return value->getType()->isVectorTy(); };
  if (!isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, GetElementPtrInst, SelectInst,
           FreezeInst, ExtractValueInst, InsertValueInst>(instruction) ||
      instruction.getOpcode() == Instruction::FRem || has_vector_type(&instruction) ||
      any_of(instruction.operand_values(), has_vector_type)) {
    return nullptr;
  }

  SmallVector<Value*> operands;
  for (const Use& use : instruction.operands()) {
    const bool may_be_scalar = isa<GetElementPtrInst>(instruction) ||
                               (isa<SelectInst>(instruction) && use.getOperandNo() == 0);
    operands.push_back(may_be_scalar ? compact(use) : wide(use));
  }

  if (isa<SelectInst>(instruction)) {
    return lanes.blend(operands[0], operands[1], operands[2]);
  }
  Instruction* copy = copy_with(lanes, instruction, operands);
  copy->mutateType(lanes.wide_type(instruction.getType()));
  return folded(copy);
}

Value* Values::widen_intrinsic(IntrinsicInst& call) {
  if (!is_contained(vector_intrinsics, call.getIntrinsicID()) && !isa<WithOverflowInst>(call)) {
    return nullptr;
  }
  if (call.getArgOperand(0)->getType()->isVectorTy()) {
    return nullptr;
  }

  SmallVector<Value*> operands;
  for (const auto [index, argument] : enumerate(call.args())) {
    if (!call.paramHasAttr(index, Attribute::ImmArg)) {
      operands.push_back(wide(argument));
    } else if (argument->getType()->isIntegerTy(1)) {
      // A flag such as "zero is poison" does not hold for idle lanes.
      operands.push_back(lanes.getFalse());
    } else {
      operands.push_back(argument);
    }
  }
  return folded(
      lanes.CreateIntrinsic(lanes.wide_type(call.getType()), call.getIntrinsicID(), operands));
}

Value* Values::replicate(Instruction& instruction, Value* mask,
                         function_ref<void(Value*)> prepare) {
  const auto operands =
      map_to_vector(inputs_of(instruction), [&](Value* input) { return operand(input); });
  return lanes.each_lane(mask, operands, [&](Value* lane, ArrayRef<Value*> scalars) {
    if (prepare) {
      prepare(lane);
    }
    return copy_with(lanes, instruction, scalars);
  });
}

}  // namespace kp::cpu_compiler
