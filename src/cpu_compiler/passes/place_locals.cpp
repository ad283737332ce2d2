// Moves the local variables that are still in memory to the group's scratch memory.
//
// Assumes: copies and fills have been expanded.
// Guarantees: no `alloca` is left, and the result is the bytes that each lane needs. An array whose
// address stays in sight is interleaved: element i of every lane lies together, so that a uniform
// index is one vector access. Other variables keep their layout, one lane after another.
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

/// A GPU's limit.
constexpr std::uint64_t max_local_bytes = 512 << 10;

/// All accesses to `local`, if they have one size and its address serves no other purpose.
std::vector<Instruction*> interleavable_accesses(AllocaInst& local) {
  const auto is_local = [&](const Value* object) { return object == &local; };
  const auto derived = [&](const Value* pointer) { return points_only_to(pointer, is_local); };
  const auto size_of = [&](Instruction* access) {
    return local.getDataLayout().getTypeStoreSize(getLoadStoreType(access));
  };
  std::vector<Instruction*> accesses;
  SetVector<Value*> pointers;
  pointers.insert(&local);
  for (std::size_t next = 0; next < pointers.size(); ++next) {
    for (const Use& use : pointers[next]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
        accesses.push_back(user);
        const std::uint64_t size = size_of(user);
        if (size != size_of(accesses.front()) || !isPowerOf2_64(size) ||
            getLoadStoreAlignment(user) < size) {
          return {};
        }
      } else if (isa<GetElementPtrInst, PHINode, SelectInst>(user) && derived(user)) {
        pointers.insert(user);
      } else if (!isa<ICmpInst>(user) || !all_of(user->operand_values(), derived)) {
        return {};
      }
    }
  }
  // From here on these pointers are offsets from null.
  for (Value* pointer : pointers) {
    cast<Instruction>(pointer)->dropPoisonGeneratingFlags();
  }
  return accesses;
}

Value* scratch_at(Builder& builder, std::uint64_t offset, std::uint64_t stride) {
  return call_primitive(builder, Primitive::scratch, builder.getPtrTy(),
                        {builder.getInt32(offset), builder.getInt32(stride)});
}

void place_interleaved(AllocaInst& local, ArrayRef<Instruction*> accesses, std::uint64_t offset) {
  Builder builder(&local);
  const TypeSize size = local.getDataLayout().getTypeStoreSize(getLoadStoreType(accesses.front()));
  Value* first = scratch_at(builder, offset, size);
  Value* width = call_primitive(builder, Primitive::width, builder.getInt32Ty());
  for (Instruction* access : accesses) {
    builder.SetInsertPoint(access);
    Use& address = access->getOperandUse(isa<LoadInst>(access) ? 0 : 1);
    Value* within = builder.CreatePtrToInt(address, builder.getInt32Ty());
    address = builder.CreatePtrAdd(first, builder.CreateMul(within, width));
  }
  replace(&local, Constant::getNullValue(local.getType()));
}

}  // namespace

unsigned place_locals(Function& function) {
  const auto is_private = [](const Value* object) {
    return isa<AllocaInst>(object) || primitive_of(object) == Primitive::shared_base;
  };
  for (Instruction& instruction : instructions(function)) {
    const Value* address = accessed_address(&instruction);
    if (address != nullptr && points_only_to(address, is_private)) {
      tag(&instruction, private_tag);
    }
  }

  function.addFnAttr(Attribute::NullPointerIsValid);
  std::uint64_t total = 0;
  for (AllocaInst* local : all<AllocaInst>(function)) {
    if (!local->isStaticAlloca()) {
      throw NeedsSimpleForm{source_line(*local) + ": memory from alloca"};
    }
    const std::uint64_t offset = alignTo(total, local->getAlign());
    const std::uint64_t size =
        alignTo(*local->getAllocationSize(function.getDataLayout()), local->getAlign());
    total = offset + size;
    if (total > max_local_bytes) {
      throw NeedsSimpleForm{"more than 512 KiB of local memory for a thread"};
    }
    if (const auto accesses = interleavable_accesses(*local); !accesses.empty()) {
      place_interleaved(*local, accesses, offset);
    } else {
      Builder builder(local);
      replace(local, scratch_at(builder, offset, size));
    }
  }
  return total;
}

}  // namespace kp::cpu_compiler
