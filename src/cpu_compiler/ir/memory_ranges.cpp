#include "cpu_compiler/ir/memory_ranges.hpp"

#include <llvm/Analysis/Utils/Local.h>

#include "cpu_compiler/ir/lowering.hpp"
#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {
namespace {

StringRef kind_of(const Instruction& access) {
  if (isa<LoadInst>(access)) {
    return "read";
  }
  return isa<StoreInst>(access) ? "write" : "atomic operation";
}

Type* accessed_type(Instruction& access) {
  return isa<LoadInst, StoreInst>(access) ? getLoadStoreType(&access)
                                          : access.getOperand(1)->getType();
}

}  // namespace

std::vector<MemoryRange> memory_ranges(Function& function) {
  std::vector<MemoryRange> ranges;
  for (Instruction& access : instructions(function)) {
    if (auto* bulk = dyn_cast<MemIntrinsic>(&access)) {
      if (auto* copy = dyn_cast<MemTransferInst>(bulk)) {
        ranges.push_back({&access, copy->getRawSource(), copy->getLength(), "read"});
      }
      ranges.push_back({&access, bulk->getRawDest(), bulk->getLength(), "write"});
    } else if (Value* address = accessed_address(&access)) {
      const TypeSize bytes = access.getDataLayout().getTypeStoreSize(accessed_type(access));
      ranges.push_back({&access, address, Builder(&access).getInt64(bytes), kind_of(access)});
    }
  }
  return ranges;
}

Value* offset_within(Builder& builder, Value* address, Value* base, const DataLayout& layout) {
  if (address == base) {
    return builder.getInt64(0);
  }
  if (auto* step = dyn_cast<GEPOperator>(address)) {
    Value* start = offset_within(builder, step->getPointerOperand(), base, layout);
    return builder.CreateAdd(start, emitGEPOffset(&builder, layout, step, /*NoAssumptions=*/true));
  }
  return builder.CreatePtrDiff(builder.getInt8Ty(), address, base);
}

std::string overrun_site(const MemoryRange& range) {
  return source_line(*range.access) + ": out-of-bounds " + range.kind.str();
}

void check_range(Builder& builder, const MemoryRange& range, Value* address, Value* base,
                 std::uint64_t object_bytes) {
  if (object_bytes == 0) {
    object_bytes = known_size(base, range.access->getDataLayout());
  }
  call_primitive(builder, Primitive::check, builder.getVoidTy(),
                 {address, builder.CreateZExt(range.bytes, builder.getInt64Ty()), base,
                  builder.getInt64(object_bytes), builder.CreateGlobalString(overrun_site(range))});
}

}  // namespace kp::cpu_compiler
