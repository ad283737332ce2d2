// Gives atomic and volatile accesses the order that they have on x86-64. CUDA promises none, but
// much code relies on a GPU's not reading ahead of a branch: the last block of a reduction counts
// itself in, and then reads the others' sums with no fence. An Arm core may have read them before.
//
//     atomicrmw add ptr %p, i32 1 monotonic      =>      atomicrmw add ptr %p, i32 1 seq_cst
//     load volatile i32, ptr %flag               =>      the load, then an acquire fence
//     store volatile i32 1, ptr %flag            =>      a release fence, then the store
//
// Assumes: the loops that wait are marked, and so are the accesses to shared memory.
// Guarantees: no access moves above an atomic or volatile read, or below such a write. Those to
// shared and local memory stay as they are, since one core runs a whole block.
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

bool may_reach_other_cores(Instruction& access) {
  const Value* address = accessed_address(&access);
  return !access.hasMetadata(private_tag) &&
         (address == nullptr || !points_only_to(address, IsaPred<AllocaInst>));
}

void strengthen_atomic(Instruction& atomic) {
  constexpr auto total = AtomicOrdering::SequentiallyConsistent;
  if (auto* load = dyn_cast<LoadInst>(&atomic)) {
    load->setOrdering(total);
  } else if (auto* store = dyn_cast<StoreInst>(&atomic)) {
    store->setOrdering(total);
  } else if (auto* update = dyn_cast<AtomicRMWInst>(&atomic)) {
    update->setOrdering(total);
  } else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&atomic)) {
    swap->setSuccessOrdering(total);
    swap->setFailureOrdering(total);
  }
}

/// Fences, unlike an order on the access itself, still hold once it has become a vector's.
void fence_volatile(Instruction& access) {
  if (!isa<LoadInst>(access)) {
    Builder(&access).CreateFence(AtomicOrdering::Release);
  }
  if (!isa<StoreInst>(access)) {
    Builder(access.getNextNode()).CreateFence(AtomicOrdering::Acquire);
  }
}

}  // namespace

void order_memory(Function& function) {
  if (processor_of(function).has_total_store_order) {
    return;
  }

  for (Instruction* access : all(function)) {
    if (access->isAtomic() && may_reach_other_cores(*access)) {
      strengthen_atomic(*access);
    } else if (access->isVolatile() && may_reach_other_cores(*access)) {
      fence_volatile(*access);
    }
  }
}

}  // namespace kp::cpu_compiler
