// Widens atomic operations. Lanes take their turns in order, but those that share an address pay
// for one locked instruction between them, as in warp-aggregated atomics on a GPU.
//
//     atomicAdd(sum, v);             =>      a reduction of v over the lanes, and one atomicAdd
//     old = atomicAdd(next, v);      =>      lanes add to a copy, which one atomicCAS publishes
//     atomicAdd(&bins[v], 1);        =>      a loop over lanes
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/simd/addresses.hpp"
#include "cpu_compiler/simd/memory.hpp"

namespace kp::cpu_compiler {
namespace {

/// The operand that has the effect of all lanes' operands, or null if order matters.
Value* combined_operand(Values& values, AtomicRMWInst& update, Value* mask) {
  if (!update.use_empty()) {
    return nullptr;
  }

  Lanes& lanes = values.lanes;
  const auto reduce = [&](Intrinsic::ID reduction, const APInt& neutral) {
    Value* operands = lanes.blend(lanes.expand(mask), values.wide(update.getValOperand()),
                                  lanes.splat(lanes.getInt(neutral)));
    return lanes.CreateUnaryIntrinsic(reduction, operands);
  };

  const unsigned bits = update.getType()->getScalarSizeInBits();
  switch (update.getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub:
      if (values.shapes.is_uniform(update.getValOperand())) {
        Value* count = lanes.CreateUnaryIntrinsic(Intrinsic::ctpop, mask);
        return lanes.CreateMul(lanes.CreateZExtOrTrunc(count, update.getType()),
                               values.scalar(update.getValOperand()));
      }
      return reduce(Intrinsic::vector_reduce_add, APInt::getZero(bits));
    case AtomicRMWInst::And:
      return reduce(Intrinsic::vector_reduce_and, APInt::getAllOnes(bits));
    case AtomicRMWInst::Or:
      return reduce(Intrinsic::vector_reduce_or, APInt::getZero(bits));
    case AtomicRMWInst::Xor:
      return reduce(Intrinsic::vector_reduce_xor, APInt::getZero(bits));
    case AtomicRMWInst::Max:
      return reduce(Intrinsic::vector_reduce_smax, APInt::getSignedMinValue(bits));
    case AtomicRMWInst::Min:
      return reduce(Intrinsic::vector_reduce_smin, APInt::getSignedMaxValue(bits));
    case AtomicRMWInst::UMax:
      return reduce(Intrinsic::vector_reduce_umax, APInt::getZero(bits));
    case AtomicRMWInst::UMin:
      return reduce(Intrinsic::vector_reduce_umin, APInt::getAllOnes(bits));
    default:
      return nullptr;
  }
}

Value* one_at_a_time(Values& values, Instruction& atomic, Value* mask, Lanes::Operand address,
                     function_ref<Instruction*(SmallVectorImpl<Value*>&)> apply) {
  SmallVector<Lanes::Operand> operands = {address};
  for (Value* operand : drop_begin(atomic.operand_values())) {
    operands.push_back(values.operand(operand));
  }
  const auto apply_for_lane = [&](Value*, ArrayRef<Value*> scalars) {
    SmallVector<Value*> own(scalars);
    Value* result = apply(own);
    return atomic.use_empty() ? nullptr : result;
  };
  return atomic.hasMetadata(private_tag)
             ? values.lanes.each_lane_unrolled(mask, operands, apply_for_lane)
             : values.lanes.each_lane(mask, operands, apply_for_lane);
}

/// Applies every lane's update to a private copy, then publishes it with one compare-and-swap.
Value* update_in_batch(Values& values, AtomicRMWInst& update, Value* mask) {
  Lanes& lanes = values.lanes;
  Value* address = values.scalar(update.getPointerOperand());
  Type* type = lanes.getIntNTy(update.getDataLayout().getTypeSizeInBits(update.getType()));
  Value* copy = lanes.variable(type);
  BasicBlock* attempt = lanes.new_block();
  lanes.CreateBr(attempt);

  lanes.SetInsertPoint(attempt);
  LoadInst* before = lanes.CreateLoad(type, address);
  before->setAtomic(AtomicOrdering::Monotonic);
  lanes.CreateStore(before, copy);
  Value* results = one_at_a_time(
      values, update, mask, {copy, copy->getType()},
      [&](auto& operands) { return tag(copy_with(lanes, update, operands), private_tag); });

  Value* swap =
      lanes.CreateAtomicCmpXchg(address, before, lanes.CreateLoad(type, copy), MaybeAlign(),
                                update.getOrdering(), AtomicOrdering::Monotonic);
  BasicBlock* done = lanes.new_block();
  lanes.CreateCondBr(lanes.CreateExtractValue(swap, 1), done, attempt);
  lanes.SetInsertPoint(done);
  return results;
}

}  // namespace

void widen_atomic(Values& values, Instruction& atomic, Value* mask) {
  Value* pointer = accessed_address(&atomic);
  const bool is_private = atomic.hasMetadata(private_tag);

  auto* update = dyn_cast<AtomicRMWInst>(&atomic);
  if (update != nullptr && values.shapes.is_uniform(pointer)) {
    if (Value* all = combined_operand(values, *update, mask)) {
      copy_with(values.lanes, atomic, {values.scalar(pointer), all});
      return;
    }
    if (!is_private) {
      values.define(&atomic, update_in_batch(values, *update, mask));
      return;
    }
  }

  const Addresses addresses(values, pointer, 0, is_private);
  values.define(&atomic,
                one_at_a_time(values, atomic, mask, addresses.operand(), [&](auto& operands) {
                  operands.front() = addresses.at(operands.front());
                  return copy_with(values.lanes, atomic, operands);
                }));
}

}  // namespace kp::cpu_compiler
