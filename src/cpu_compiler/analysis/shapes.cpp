#include "cpu_compiler/analysis/shapes.hpp"

#include <llvm/Support/KnownBits.h>

#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr Stride varying = std::nullopt;
constexpr unsigned max_shape_depth = 8;

constexpr Stride uniform_if(bool condition) {
  return condition ? Stride(0) : varying;
}

constexpr Stride stride_if(bool condition, Stride stride) {
  return condition ? stride : varying;
}

/// Whether the result is the same as if the operands had been widened first.
bool cannot_wrap(const Instruction& operation, bool is_signed) {
  const auto* arithmetic = dyn_cast<OverflowingBinaryOperator>(&operation);
  if (arithmetic == nullptr) {
    return operation.getOpcode() == Instruction::Or;
  }
  return is_signed ? arithmetic->hasNoSignedWrap() : arithmetic->hasNoUnsignedWrap();
}

/// The few blocks that lead from `block` to a return without a choice; none if there are no such.
std::vector<const BasicBlock*> way_out(const BasicBlock* block) {
  constexpr std::size_t longest = 4;
  std::vector<const BasicBlock*> way;
  for (; block != nullptr && way.size() < longest; block = block->getSingleSuccessor()) {
    way.push_back(block);
    if (isa<ReturnInst>(block->getTerminator())) {
      return way;
    }
  }
  return {};
}

bool can_have_stride(const Type* type) {
  return type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() > 1 &&
                                 type->getIntegerBitWidth() <= 64);
}

}  // namespace

Stride linear_stride(const Instruction& operation, Stride left, Stride right) {
  if (!left || !right) {
    return varying;
  }

  const std::uint64_t a = *left;
  const std::uint64_t b = *right;
  switch (operation.getOpcode()) {
    case Instruction::Add:
      return a + b;
    case Instruction::Or:
      return stride_if(cast<PossiblyDisjointInst>(operation).isDisjoint(), a + b);
    case Instruction::Sub:
      return a - b;
    default:
      break;
  }

  const auto* constant = dyn_cast<ConstantInt>(operation.getOperand(1));
  if (constant == nullptr) {
    return varying;
  }
  switch (operation.getOpcode()) {
    case Instruction::Mul:
      return a * constant->getSExtValue();
    case Instruction::Shl:
      return a << constant->getLimitedValue(63);
    case Instruction::Xor:
      return stride_if(constant->isMinusOne(), -a);  // `~x` is `-1 - x`.
    default:
      return varying;
  }
}

Shapes::Shapes(const Flow& flow, GroupModel model)
    : flow_(flow), layout_(flow.order().front()->getDataLayout()), model_(model) {
  solve();
}

Shapes::Shapes(const Shapes& warp, unsigned tile, ArrayRef<const Value*> agreed)
    : flow_(warp.flow_), layout_(warp.layout_), model_{warp.model_.layout, tile} {
  // Lanes that agree in this round of a loop may have differed in earlier ones, so nothing new is
  // known of what the loop carries.
  for (const Value* value : agreed) {
    const auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr) {
      continue;
    }
    for (const Loop* loop = flow_.loops.getLoopFor(instruction->getParent()); loop != nullptr;
         loop = loop->getParentLoop()) {
      for (const PHINode& carried : loop->getHeader()->phis()) {
        given_[&carried] = warp.stride(&carried);
      }
    }
  }

  for (const Value* value : agreed) {
    given_[value] = 0;
  }
  solve();
}

/// Optimistic: a value is varying only once something has shown it to be.
void Shapes::solve() {
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock* block : flow_.order()) {
      for (Instruction& instruction : *block) {
        changed |= update(instruction);
      }
    }
  }
}

Stride Shapes::stride(const Value* value) const {
  const auto known = strides_.find(value);
  return known == strides_.end() ? 0 : known->second;
}

/// Returns whether the branch is newly found to be divergent.
bool Shapes::update_branch(BranchInst& branch) {
  if (branch.isUnconditional() || is_uniform(branch.getCondition()) ||
      !branches_.insert(branch.getParent())) {
    return false;
  }

  // Lanes that return early can meet the others only on their way out. To follow both sides of each
  // such branch would take quadratic time.
  for (const BasicBlock* side : successors(&branch)) {
    const std::vector<const BasicBlock*> way = way_out(side);
    if (!way.empty() && flow_.loops.getLoopFor(branch.getParent()) == nullptr) {
      for (const BasicBlock* block : way) {
        if (block->hasNPredecessorsOrMore(2)) {
          joins_.insert(block);
        }
      }
      return true;
    }
  }

  const Spread spread = flow_.spread(branch.getParent(), std::not_fn(is_dead_end));
  joins_.insert(spread.joins.begin(), spread.joins.end());
  loops_.insert(spread.loops.begin(), spread.loops.end());
  return true;
}

/// Returns whether anything has changed.
bool Shapes::update(Instruction& instruction) {
  if (auto* branch = dyn_cast<BranchInst>(&instruction)) {
    return update_branch(*branch);
  }

  // A stride wraps at the width of its value.
  Stride inferred = infer(instruction);
  Type* type = instruction.getType();
  if (inferred != 0 && !can_have_stride(type)) {
    inferred = varying;
  } else if (inferred && inferred != 0) {
    inferred = SignExtend64(*inferred, layout_.getTypeSizeInBits(type));
  }

  // A value goes from unknown to one stride, and from there only to varying. So the search ends.
  const auto [known, is_new] = strides_.try_emplace(&instruction, inferred);
  if (is_new || known->second == inferred || known->second == varying) {
    return is_new;
  }
  known->second = varying;
  return true;
}

Stride Shapes::infer(const Instruction& instruction) const {
  if (const auto given = given_.find(&instruction); given != given_.end()) {
    return given->second;
  }
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
    return infer_phi(*phi);
  }
  if (primitive_of(&instruction) != Primitive::none) {
    return infer_primitive(cast<CallInst>(instruction));
  }

  const bool same_operands =
      all_of(instruction.operand_values(), [&](const Value* value) { return is_uniform(value); });
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    // Groups run at different times, and a polled value may change in between.
    const bool agrees = model_.width != 0 || load->hasMetadata(LLVMContext::MD_invariant_load) ||
                        (model_.loads_agree && load->isSimple());
    return uniform_if(same_operands && agrees);
  }
  if (instruction.mayReadOrWriteMemory() || isa<AllocaInst>(instruction)) {
    return varying;
  }
  if (same_operands) {
    return 0;
  }
  if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
    return infer_address(*address);
  }
  const Stride sure = infer_arithmetic(instruction);
  return !sure && model_.is_hopeful ? hope_for(instruction) : sure;
}

/// The stride that simd/guess.cpp would find at run time, if that is a constant.
Stride Shapes::hope_for(const Instruction& instruction) const {
  const auto has_stride = [&](const Value* value) { return stride(value).has_value(); };
  if (!all_of(instruction.operand_values(), has_stride)) {
    return varying;
  }
  if (isa<ICmpInst>(instruction)) {
    return 0;
  }

  // A clamp leaves its value alone.
  const bool is_select = isa<SelectInst>(instruction);
  if (is_select || isa<MinMaxIntrinsic>(instruction)) {
    const Stride first = stride(instruction.getOperand(is_select ? 1 : 0));
    return first != 0 ? first : stride(instruction.getOperand(is_select ? 2 : 1));
  }

  if (!instruction.isIntDivRem() || !is_uniform(instruction.getOperand(1))) {
    return varying;
  }
  const auto* divisor = dyn_cast<ConstantInt>(instruction.getOperand(1));
  const bool is_wide = divisor == nullptr || divisor->uge(model_.width);
  return stride_if(
      is_wide, takes_remainder(instruction.getOpcode()) ? stride(instruction.getOperand(0)) : 0);
}

/// For an instruction without effects, of which some operand is not uniform.
Stride Shapes::infer_arithmetic(const Instruction& instruction) const {
  const Value* first = instruction.getOperand(0);
  switch (instruction.getOpcode()) {
    case Instruction::Trunc:
    case Instruction::PtrToInt:
    case Instruction::Freeze:
      return stride(first);
    case Instruction::IntToPtr:
      return stride_if(first->getType()->isIntegerTy(64), stride(first));
    case Instruction::SExt:
    case Instruction::ZExt:
      return extended_stride(first, extends_sign(instruction));
    case Instruction::Select: {
      const Stride chosen = stride(instruction.getOperand(1));
      return stride_if(is_uniform(first) && chosen == stride(instruction.getOperand(2)), chosen);
    }
    default:
      break;
  }

  if (!isa<BinaryOperator, ICmpInst>(instruction) || !can_have_stride(first->getType())) {
    return varying;
  }
  const Stride linear =
      linear_stride(instruction, stride(first), stride(instruction.getOperand(1)));
  return linear ? linear : infer_within_span(instruction);
}

Stride Shapes::infer_phi(const PHINode& phi) const {
  if (is_join(phi.getParent())) {
    return varying;
  }

  // A value from a back edge may not have been seen yet. It gets its say in the next pass.
  std::optional<Stride> common;
  for (const Value* incoming : phi.incoming_values()) {
    if (isa<Instruction>(incoming) && !strides_.contains(incoming)) {
      continue;
    }
    common = stride_if(!common || *common == stride(incoming), stride(incoming));
  }
  return common.value_or(0);
}

Stride Shapes::infer_primitive(const CallInst& call) const {
  // A whole block has several warps, and so several lanes of each number.
  const bool has_lanes = model_.width != 0 && model_.axis == 0;
  const auto is_uniform_argument = [&](unsigned index) {
    return is_uniform(call.getArgOperand(index));
  };

  switch (const Primitive primitive = primitive_of(&call)) {
    case Primitive::thread_index:
      return stride_if(model_.layout != abi::Layout::packed, axis_of(&call) == model_.axis ? 1 : 0);
    case Primitive::block_index:
      return uniform_if(!model_.spans_blocks || axis_of(&call) != 0);
    case Primitive::shared_base:
      return uniform_if(!model_.spans_blocks);
    case Primitive::lane:
      return stride_if(has_lanes, 1);
    case Primitive::scratch:
      return stride_if(has_lanes, cast<ConstantInt>(call.getArgOperand(1))->getSExtValue());
    case Primitive::barrier_count:
      return 0;
    case Primitive::active_mask:
      return uniform_if(has_lanes);
    case Primitive::ballot:
      return uniform_if(has_lanes && is_uniform_argument(0));
    case Primitive::shuffle:
      return uniform_if(has_lanes && is_uniform_argument(0) && is_uniform_argument(2));
    default:
      return uniform_if(reach_of(primitive) == Reach::pure &&
                        all_of(seq(call.arg_size()), is_uniform_argument));
  }
}

Stride Shapes::infer_address(const GetElementPtrInst& address) const {
  MapVector<Value*, APInt> terms;
  APInt constant(64, 0);
  const Stride base = stride(address.getPointerOperand());
  if (!base || !address.collectOffset(layout_, 64, terms, constant)) {
    return varying;
  }

  std::uint64_t total = *base;
  for (const auto& [index, scale] : terms) {
    const Stride step =
        index->getType()->isIntegerTy(64) ? stride(index) : extended_stride(index, true);
    if (!step) {
      return varying;
    }
    total += *step * scale.getZExtValue();
  }
  return total;
}

/// When lane 0's value is a multiple of a power of two that spans all lanes, the lanes differ only
/// in the bits below it. So `threadIdx.x / 32` is uniform and `threadIdx.x % 32` has stride 1.
Stride Shapes::infer_within_span(const Instruction& instruction) const {
  const Value* value = instruction.getOperand(0);
  const Value* other = instruction.getOperand(1);
  const std::optional<unsigned> aligned = aligned_span(value);
  if (!aligned || !is_uniform(other)) {
    return varying;
  }

  // Whether the other operand has all zeros, or all ones, in the bits in which lanes differ.
  const unsigned span = *aligned;
  const KnownBits bits = computeKnownBits(other, layout_);
  const bool clears_span = low_zeros(other) >= span;
  const bool fills_span = bits.countMinTrailingOnes() >= span;

  // `x < 32` and `x <= 31` both cut between two spans.
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
    const auto predicate = comparison->getPredicate();
    if (ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate)) {
      return uniform_if(clears_span);
    }
    return uniform_if(comparison->isRelational() && fills_span);
  }

  switch (instruction.getOpcode()) {
    case Instruction::LShr:
    case Instruction::AShr:
      return uniform_if(bits.getMinValue().uge(span));
    case Instruction::UDiv:
      return uniform_if(clears_span);
    case Instruction::SDiv:
      // Rounding toward zero would split a negative run of lanes.
      return uniform_if(clears_span && isKnownNonNegative(value, layout_));
    case Instruction::URem:
    case Instruction::Or:
    case Instruction::Xor:
      return stride_if(clears_span, stride(value));
    case Instruction::And:
      return clears_span ? Stride(0) : stride_if(fills_span, stride(value));
    default:
      return varying;
  }
}

/// Lanes with 0x7ffffffe, 0x7fffffff and 0x80000000 have stride 1 in 32 bits, and none once they
/// are sign-extended. So a stride survives only with a reason why the lanes straddle no wrap.
Stride Shapes::extended_stride(const Value* value, bool is_signed, unsigned depth) const {
  const Stride narrow = stride(value);
  if (!narrow || narrow == 0 || model_.is_hopeful || primitive_of(value) != Primitive::none) {
    return narrow;
  }

  const auto& operation = *cast<Instruction>(value);
  if (isa<SExtInst, ZExtInst>(operation)) {
    return stride_if(is_signed || isa<ZExtInst>(operation), narrow);
  }
  // Lanes that differ only in their low bits cannot straddle a wrap.
  if (aligned_span(value)) {
    return narrow;
  }
  if (!cannot_wrap(operation, is_signed) || depth == max_shape_depth) {
    return varying;
  }

  // Active lanes do not overflow, so the same sum in more bits is right even if lane 0's is not.
  const Stride wide =
      linear_stride(operation, extended_stride(operation.getOperand(0), is_signed, depth + 1),
                    extended_stride(operation.getOperand(1), is_signed, depth + 1));
  const auto* factor = dyn_cast<ConstantInt>(operation.getOperand(1));
  const bool negative_factor = operation.getOpcode() == Instruction::Mul && factor->isNegative();
  return stride_if(wide == narrow && (is_signed || !negative_factor), wide);
}

}  // namespace kp::cpu_compiler
