// Finds the loads and stores that can be moved together: what loop vectorizers call interleaved
// access groups. One member at a time, they would each be a strided access.
//
//     a = points[t].x;
//     b = points[t].y;      =>      one bundle of three members, at &points[t]
//     c = points[t].z;
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/simd/memory.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr std::size_t max_bundle_members = 8;

std::int64_t size_of_access(Instruction* access) {
  return access->getDataLayout().getTypeStoreSize(getLoadStoreType(access));
}

/// A bundle of one access, with the constant part of its address split off.
Bundle lone_bundle(Instruction& access, const Values& values) {
  Value* pointer = getLoadStorePointerOperand(&access);
  APInt offset(64, 0);
  while (auto* step = dyn_cast<GetElementPtrInst>(pointer)) {
    APInt more(64, 0);
    if (values.shapes.is_uniform(step) ||
        !step->accumulateConstantOffset(access.getDataLayout(), more)) {
      break;
    }
    offset += more;
    pointer = step->getPointerOperand();
  }
  return {pointer, offset.getSExtValue(), {&access}};
}

/// Whether lanes probably access structs of their own. `x[i]` and `x[i + 1]` are not a bundle.
bool is_member(const Bundle& bundle, const Values& values) {
  Instruction* access = bundle.members.front();
  Type* type = getLoadStoreType(access);
  if (access->isAtomic() || access->isVolatile() || !is_plain_element(type) ||
      type->isPointerTy()) {
    return false;
  }

  const std::int64_t size = size_of_access(access);
  if (const Stride stride = values.shapes.stride(bundle.pointer)) {
    return *stride > size;
  }

  // Without a stride, the array's type tells, if the address still has one.
  const auto* indexing = dyn_cast<GetElementPtrInst>(bundle.pointer);
  if (indexing == nullptr || indexing->getResultElementType()->isIntegerTy(8)) {
    return true;
  }
  const TypeSize element_size =
      access->getDataLayout().getTypeAllocSize(indexing->getResultElementType());
  return std::cmp_greater(element_size.getFixedValue(), size);
}

bool continues(const Bundle& bundle, const Bundle& next) {
  const std::int64_t size = size_of_access(bundle.members.front());
  return bundle.pointer == next.pointer && size == size_of_access(next.members.front()) &&
         bundle.members.size() < max_bundle_members &&
         next.offset == bundle.offset + size * std::ssize(bundle.members);
}

}  // namespace

DenseMap<const Instruction*, Bundle> find_bundles(BasicBlock& block, const Values& values) {
  DenseMap<const Instruction*, Bundle> bundles;
  // Loads move up to the first of their bundle, past anything but a write. Stores move down to the
  // last of theirs, past nothing that touches memory.
  SmallVector<const Instruction*> open_loads;
  const Instruction* open_store = nullptr;
  for (Instruction& instruction : block) {
    if (primitive_of(&instruction) == Primitive::prefetch) {
      continue;
    }

    const Instruction* previous_store = open_store;
    if (instruction.mayReadOrWriteMemory()) {
      open_store = nullptr;
    }
    if (instruction.mayWriteToMemory()) {
      open_loads.clear();
    }
    if (!isa<LoadInst, StoreInst>(instruction)) {
      continue;
    }

    Bundle bundle = lone_bundle(instruction, values);
    const auto is_continued = [&](const Instruction* key) {
      return continues(bundles[key], bundle);
    };
    if (!is_member(bundle, values)) {
      bundles[&instruction] = bundle;
    } else if (isa<StoreInst>(instruction)) {
      if (previous_store != nullptr && is_continued(previous_store)) {
        bundle = bundles[previous_store];
        bundle.members.push_back(&instruction);
        bundles.erase(previous_store);
      }
      bundles[&instruction] = bundle;
      open_store = &instruction;
    } else if (const auto* open = find_if(open_loads, is_continued); open != open_loads.end()) {
      bundles[*open].members.push_back(&instruction);
    } else {
      bundles[&instruction] = bundle;
      open_loads.push_back(&instruction);
    }
  }
  return bundles;
}

}  // namespace kp::cpu_compiler
