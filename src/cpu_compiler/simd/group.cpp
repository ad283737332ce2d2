#include "cpu_compiler/simd/group.hpp"

#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {

Group::Group(Lanes& lanes, abi::Layout layout, Value* number, Value* scratch)
    : lanes_(lanes), layout_(layout), number_(number), scratch_(scratch) {}

Value* Group::field(std::size_t offset) {
  Value* groups = load_context(lanes_, lanes_.getPtrTy(), offsetof(abi::Context, groups));
  Value* own =
      lanes_.CreateGEP(ArrayType::get(lanes_.getInt8Ty(), sizeof(abi::Group)), groups, number_);
  return invariant(
      lanes_.CreateLoad(lanes_.getInt32Ty(), lanes_.CreatePtrAdd(own, lanes_.getInt64(offset))));
}

Value* Group::occupied_lanes() {
  return field(offsetof(abi::Group, lanes));
}

Value* Group::first_index(unsigned axis) {
  auto* index = cast<LoadInst>(field(offsetof(abi::Group, first) + axis * sizeof(std::uint32_t)));
  index->setMetadata(
      LLVMContext::MD_range,
      MDBuilder(lanes_.getContext()).createRange(APInt(32, 0), APInt(32, abi::max_block_threads)));
  return index;
}

Value* Group::lane_indices(unsigned axis) {
  Value* table = load_context(lanes_, lanes_.getPtrTy(), offsetof(abi::Context, lane_indices));
  Type* row = ArrayType::get(lanes_.getInt32Ty(), lanes_.width);
  return lanes_.CreateGEP(ArrayType::get(row, 3), table, {number_, lanes_.getInt32(axis)});
}

void Group::define_thread_index(Values& values, CallInst& call) {
  const unsigned axis = axis_of(&call);
  if (layout_ != abi::Layout::packed) {
    values.define(&call, first_index(axis));
    return;
  }

  Type* type = lanes_.wide_type(call.getType());
  values.define(&call, invariant(lanes_.CreateAlignedLoad(type, lane_indices(axis), Align(4))));

  // Many groups lie within one row all the same.
  Value* count = lanes_.CreateUnaryIntrinsic(Intrinsic::ctpop, occupied_lanes());
  Value* end = lanes_.CreateAdd(first_index(0), count);
  Value* row = call_primitive(lanes_, Primitive::block_size, call.getType(), lanes_.getInt32(0));
  values.define_guess(&call, {first_index(axis), lanes_.getInt32(axis == 0 ? 1 : 0),
                              lanes_.CreateICmpULE(end, row)});
}

Value* Group::index_of_lane(unsigned axis, Value* lane) {
  if (layout_ == abi::Layout::packed) {
    Type* type = lanes_.getInt32Ty();
    return lanes_.CreateLoad(type, lanes_.CreateGEP(type, lane_indices(axis), lane));
  }
  return lanes_.CreateAdd(first_index(axis), axis == 0 ? lane : lanes_.getInt32(0));
}

/// Tells scalar code which thread it runs for.
void Group::announce_thread(Value* lane) {
  for (const unsigned axis : {0, 1, 2}) {
    Value* index = index_of_lane(axis, lane);
    const std::size_t offset = offsetof(abi::Context, thread_index) + axis * sizeof(std::uint32_t);
    lanes_.CreateStore(index, context_address(lanes_, offset));
  }
}

void Group::widen_call(Values& values, CallInst& call, Value* mask) {
  switch (primitive_of(&call)) {
    case Primitive::thread_index:
      return define_thread_index(values, call);
    case Primitive::lane:
      return values.define(&call, lanes_.getInt32(0));
    case Primitive::width:
      return values.define(&call, lanes_.getInt32(lanes_.width));
    case Primitive::scratch: {
      const std::uint64_t offset = cast<ConstantInt>(call.getArgOperand(0))->getZExtValue();
      return values.define(&call,
                           lanes_.CreatePtrAdd(scratch_, lanes_.getInt64(offset * lanes_.width)));
    }
    case Primitive::yield:
      return;
    case Primitive::guard:
      return widen_guard(values, call, mask, [&](Value* lane) { announce_thread(lane); });
    case Primitive::watch:
      if (widen_watch(values, call, number_, mask)) {
        return;
      }
      break;
    default:
      break;
  }

  if (is_warp_operation(&call)) {
    values.define(&call, widen_warp_operation(values, call, mask));
    return;
  }

  // A callee that touches memory may ask which thread it is. A serialized loop never does.
  const bool is_inlined = call.hasFnAttr(Attribute::AlwaysInline);
  if (!is_inlined && call.mayReadOrWriteMemory()) {
    values.define(&call, values.replicate(call, mask, [&](Value* lane) { announce_thread(lane); }));
  } else if (is_inlined || !values.compute(call, mask)) {
    values.define(&call, values.replicate(call, mask));
  }
}

}  // namespace kp::cpu_compiler
