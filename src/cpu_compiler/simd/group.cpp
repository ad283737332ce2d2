#include "cpu_compiler/simd/group.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "cpu_compiler/ir/halves.hpp"
#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {
namespace {

/// A wrong address does no harm, so a guess is not even tested.
void widen_prefetch(Values& values, CallInst& call) {
  Lanes& lanes = values.lanes;
  const std::optional<Guess> address = values.guess(call.getArgOperand(0));
  const std::optional<Guess> distance = values.guess(call.getArgOperand(1));
  if (!address || !distance) {
    return;
  }

  constexpr unsigned line_bytes = 64;
  const unsigned bytes = lanes.width * cast<ConstantInt>(call.getArgOperand(2))->getZExtValue();
  Value* first = lanes.CreatePtrAdd(address->base, distance->base);
  for (unsigned offset = 0; offset < bytes; offset += line_bytes) {
    // For reading data, into the second-level cache.
    lanes.CreateIntrinsic(Intrinsic::prefetch, lanes.getPtrTy(),
                          {lanes.CreatePtrAdd(first, lanes.getInt64(offset)), lanes.getInt32(0),
                           lanes.getInt32(2), lanes.getInt32(1)});
  }
}

Value* widen_estimate(Lanes& lanes, Value* wide) {
  constexpr unsigned length = Lanes::avx2_width;
  SmallVector<Value*> parts;
  for (unsigned lane = 0; lane < lanes.width; lane += length) {
    parts.push_back(lanes.processor.estimate_rsqrt(lanes, lanes.part(wide, lane, length)));
  }
  return parts.size() == 1 ? parts.front() : concatenateVectors(lanes, parts);
}

/// Null unless it is a primitive that has vector instructions, and lanes differ in its operand.
Value* widen_arithmetic(Values& values, CallInst& call) {
  const auto operand = [&] { return values.wide(call.getArgOperand(0)); };
  switch (values.shapes.is_uniform(&call) ? Primitive::none : primitive_of(&call)) {
    case Primitive::estimate_rsqrt:
      return widen_estimate(values.lanes, operand());
    case Primitive::widen_half:
      return widen_half(values.lanes, operand());
    case Primitive::narrow_half:
      return narrow_half(values.lanes, operand());
    default:
      return nullptr;
  }
}

}  // namespace

Value* Group::lane_indices(unsigned axis) {
  Value* table = load_context(lanes_, lanes_.getPtrTy(), offsetof(abi::Context, lane_indices));
  Type* row = ArrayType::get(lanes_.getInt32Ty(), lanes_.width);
  return lanes_.CreateGEP(ArrayType::get(row, 3), table, {place_.number, lanes_.getInt32(axis)});
}

void Group::define_thread_index(Values& values, CallInst& call) {
  const unsigned axis = axis_of(&call);
  if (variant_.layout != abi::Layout::packed) {
    values.define(&call, place_.first[axis]);
    return;
  }

  Type* type = lanes_.wide_type(call.getType());
  values.define(&call, invariant(lanes_.CreateAlignedLoad(type, lane_indices(axis), Align(4))));

  // Many groups lie within one row all the same.
  Value* count = lanes_.CreateUnaryIntrinsic(Intrinsic::ctpop, place_.occupied);
  Value* end = lanes_.CreateAdd(place_.first[0], count);
  Value* row = call_primitive(lanes_, Primitive::block_size, call.getType(), lanes_.getInt32(0));
  values.define_guess(&call, {place_.first[axis], lanes_.getInt32(axis == 0 ? 1 : 0),
                              lanes_.CreateICmpULE(end, row)});
}

Value* Group::index_of_lane(unsigned axis, Value* lane) {
  if (variant_.layout == abi::Layout::packed) {
    Type* type = lanes_.getInt32Ty();
    return lanes_.CreateLoad(type, lanes_.CreateGEP(type, lane_indices(axis), lane));
  }
  if (axis != 0) {
    return place_.first[axis];
  }

  Value* first = lanes_.widen_index(place_.first[0]);
  return lanes_.narrow_index(lanes_.CreateNUWAdd(first, lanes_.CreateZExt(lane, first->getType())));
}

/// Tells scalar code which thread it runs for.
void Group::announce_thread(Value* lane) {
  std::array thread = {index_of_lane(0, lane), index_of_lane(1, lane), index_of_lane(2, lane)};
  Value* block_x = place_.block_x;
  if (variant_.strip.fuses_rows) {
    Value* size = load_context(lanes_, lanes_.getInt32Ty(), offsetof(abi::Context, block_size));
    block_x = lanes_.CreateAdd(block_x, lanes_.CreateUDiv(thread[0], size));
    thread[0] = lanes_.CreateURem(thread[0], size);
  }

  for (const auto [axis, index] : enumerate(thread)) {
    const std::size_t offset = offsetof(abi::Context, thread_index) + axis * sizeof(std::uint32_t);
    lanes_.CreateStore(index, context_address(lanes_, offset));
  }
  if (variant_.strip.threads != 0) {
    lanes_.CreateStore(block_x, context_address(lanes_, offsetof(abi::Context, block_index)));
  }
}

Value* Group::scratch_at(std::uint64_t offset, std::uint64_t stride) {
  const bool is_first_warps = variant_.layout == abi::Layout::whole_rows && stride != 0 &&
                              regions_.first_warp_slots.contains(offset);
  Value* memory = is_first_warps
                      ? load_context(lanes_, lanes_.getPtrTy(), offsetof(abi::Context, scratch))
                      : place_.scratch;
  return lanes_.CreatePtrAdd(memory, lanes_.getInt64(offset * lanes_.width));
}

/// The scalar result of a primitive that asks about the group; null for any other call.
Value* Group::answer(const CallInst& call) {
  const auto literal = [&](unsigned index) {
    return cast<ConstantInt>(call.getArgOperand(index))->getZExtValue();
  };
  switch (primitive_of(&call)) {
    case Primitive::block_index:
      return literal(0) == 0 ? place_.block_x : nullptr;
    case Primitive::lane:
      return lanes_.getInt32(0);
    case Primitive::width:
      return lanes_.getInt32(lanes_.width);
    case Primitive::run_start:
      return place_.run_start;
    case Primitive::row_scratch:
      return place_.row_scratch;
    case Primitive::shared_base:
      return place_.shared;
    case Primitive::scratch:
      return scratch_at(literal(0), literal(1));
    case Primitive::carried:
      return carried_[literal(0)][literal(1)];
    default:
      return nullptr;
  }
}

Value* Group::answer_for_lane(const CallInst& call, Value* lane) {
  switch (primitive_of(&call)) {
    case Primitive::thread_index:
      return index_of_lane(axis_of(&call), lane);
    case Primitive::scratch:
      return lanes_.CreatePtrAdd(answer(call), lanes_.CreateNUWMul(lane, call.getArgOperand(1)));
    default:
      return answer(call);
  }
}

void Group::widen_call(Values& values, CallInst& call, Value* mask) {
  if (Value* result = answer(call)) {
    return values.define(&call, result);
  }
  switch (primitive_of(&call)) {
    case Primitive::thread_index:
      return define_thread_index(values, call);
    case Primitive::yield:
      return;
    case Primitive::guard:
      return widen_guard(values, call, mask, [&](Value* lane) { announce_thread(lane); });
    case Primitive::prefetch:
      return widen_prefetch(values, call);
    case Primitive::watch:
      if (widen_watch(values, call, place_.number, mask)) {
        return;
      }
      break;
    default:
      break;
  }

  if (Value* wide = widen_arithmetic(values, call)) {
    values.define(&call, wide);
    return;
  }
  if (is_warp_operation(&call)) {
    values.define(&call, widen_warp_operation(values, call, mask));
    return;
  }

  // A callee that touches memory may ask which thread it is. A serialized loop never does.
  const bool is_inlined = call.hasFnAttr(Attribute::AlwaysInline);
  if (!is_inlined && !isa<IntrinsicInst>(call) && call.mayReadOrWriteMemory()) {
    values.define(&call, values.replicate(call, mask, [&](Value* lane) { announce_thread(lane); }));
  } else if (is_inlined || !values.compute(call, mask)) {
    values.define(&call, values.replicate(call, mask));
  }
}

}  // namespace kp::cpu_compiler
