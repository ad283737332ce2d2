#include "cpu_compiler/ir/guard.hpp"

namespace kp::cpu_compiler {

GuardWindow Guard::window(Builder& builder, Value* base) const {
  Type* type = base->getType();
  const auto number = [&](std::uint64_t value) { return ConstantInt::get(type, value); };
  if (object_bytes() != 0) {
    return {number(0), number(object_bytes() < span() ? 0 : object_bytes() - span() + 1)};
  }

  Value* objects = load_context(builder, builder.getPtrTy(), offsetof(abi::Context, known_objects));
  const auto field = [&](std::size_t offset) -> Value* {
    offset += slot() * sizeof(abi::KnownObject);
    Value* word = builder.CreateLoad(builder.getInt64Ty(),
                                     builder.CreatePtrAdd(objects, builder.getInt64(offset)));
    const auto* vector = dyn_cast<FixedVectorType>(type);
    return vector == nullptr ? word : builder.CreateVectorSplat(vector->getNumElements(), word);
  };
  Value* first = field(offsetof(abi::KnownObject, first));
  Value* bytes = field(offsetof(abi::KnownObject, bytes));

  // The slot may hold another object than the one that the base points into, or just past.
  Value* is_meant = builder.CreateICmpULE(builder.CreateSub(base, first), bytes);
  Value* count = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, bytes, number(span() - 1));
  return {first, builder.CreateSelect(is_meant, count, number(0))};
}

}  // namespace kp::cpu_compiler
