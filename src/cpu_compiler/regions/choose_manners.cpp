// Decides who runs each region. Usually every group does, but some regions are quicker otherwise:
//
//     k /= 2; if (k > 0) ...              all threads do the same       once
//     mean = warp_sum(parts[lane]) / n    all warps do the same         by the first warp
//     atomicAdd(&counts[x[i]], 1)         lanes would take turns        by thread
//     sums += a * b, in vectors           see pack_tiles.cpp            by thread
//
// Assumes: the kernel is cut into regions.
// Guarantees: a region that runs once has no effect but on the values that it saves.
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/regions/crossings.hpp"
#include "cpu_compiler/regions/regions.hpp"

namespace kp::cpu_compiler {
namespace {

/// How many scalar instructions it takes to bring a lane's operands out of their vectors.
constexpr unsigned cost_of_a_turn = 6;

bool only_steers(const Flow& flow, Function& region, GroupModel together) {
  return none_of(instructions(region), is_work) &&
         Shapes(flow, together).divergent_branches().empty();
}

/// In whole rows, `threadIdx.x % 32` is the same in every warp.
bool tells_warps_apart(const Instruction& instruction) {
  const auto keeps_lane = [](const User* user) {
    using namespace PatternMatch;
    const APInt* bits = nullptr;
    return match(user, m_And(m_Value(), m_APInt(bits))) && bits->ult(abi::warp_size);
  };
  const auto is_plain_save = [](const User* user) {
    const auto* store = dyn_cast<StoreInst>(user);
    return store != nullptr && store->hasMetadata(unmasked_tag);
  };

  switch (primitive_of(&instruction)) {
    case Primitive::thread_index:
      return axis_of(&instruction) != 0 || !all_of(instruction.users(), keeps_lane);
    case Primitive::scratch:
      return PatternMatch::match(instruction.getOperand(1), PatternMatch::m_Zero()) ||
             !all_of(instruction.users(), is_plain_save);
    default:
      return instruction.mayHaveSideEffects() && !instruction.hasMetadata(unmasked_tag) &&
             !is_warp_operation(&instruction);
  }
}

/// The offsets of the threads' slots to which a region saves.
SetVector<std::uint64_t> slots_saved_by(Function& region) {
  SetVector<std::uint64_t> slots;
  for (StoreInst* store : all<StoreInst>(region)) {
    const auto* slot = dyn_cast<CallInst>(store->getPointerOperand());
    if (slot != nullptr && primitive_of(slot) == Primitive::scratch) {
      slots.insert(cast<ConstantInt>(slot->getArgOperand(0))->getZExtValue());
    }
  }
  return slots;
}

bool is_same_for_all_warps(Function& region, const SimdDraft& draft) {
  if (draft.variants.front().layout != abi::Layout::whole_rows || draft.strip.threads != 0 ||
      draft.regions.exits_apart || any_of(instructions(region), tells_warps_apart)) {
    return false;
  }

  // Another region might save other values for each warp in the same slots.
  const SetVector<std::uint64_t> own = slots_saved_by(region);
  return none_of(draft.regions.functions, [&](Function* other) {
    return other != &region &&
           any_of(slots_saved_by(*other), [&](std::uint64_t slot) { return own.contains(slot); });
  });
}

bool uses_vector(const Instruction& instruction) {
  return any_of(instruction.operand_values(),
                [](const Value* operand) { return operand->getType()->isVectorTy(); });
}

/// Whether it is mostly atomic operations on shared memory, which lanes make one by one anyway.
bool takes_turns(const Flow& flow, Function& region) {
  if (!flow.loops.empty() || !all_of(instructions(region), can_run_alone)) {
    return false;
  }

  const Shapes shapes(flow, GroupModel::usual_group());
  unsigned turns = 0;
  unsigned work = 0;
  for (Instruction& instruction : instructions(region)) {
    const Value* address = accessed_address(&instruction);
    if (instruction.isAtomic() && instruction.hasMetadata(private_tag)) {
      turns += shapes.stride(address) ? 0 : 1;
    } else if (!shapes.stride(&instruction) && !instruction.getType()->isVoidTy() &&
               !isa<GetElementPtrInst, ZExtInst, SExtInst>(instruction)) {
      ++work;
    }
  }
  return turns != 0 && work < turns * cost_of_a_turn;
}

Manner manner_of(Function& region, const SimdDraft& draft) {
  const Flow flow(region);
  const bool counts_the_living =
      draft.regions.exits_apart && &region == draft.regions.functions.front();
  if (draft.has_tiles && any_of(instructions(region), uses_vector)) {
    return Manner::by_thread;
  }
  if (!counts_the_living && only_steers(flow, region, threads_in_step(draft))) {
    return Manner::once;
  }
  if (is_same_for_all_warps(region, draft)) {
    return Manner::by_first_warp;
  }
  return takes_turns(flow, region) ? Manner::by_thread : Manner::by_group;
}

}  // namespace

bool can_run_alone(const Instruction& instruction) {
  if (!isa<CallInst>(instruction) || isa<IntrinsicInst>(instruction)) {
    return !instruction.isVolatile();
  }
  const Primitive primitive = primitive_of(&instruction);
  return is_barrier(&instruction) || primitive == Primitive::prefetch ||
         (reach_of(primitive) == Reach::pure && primitive != Primitive::lane);
}

void choose_manners(SimdDraft& draft) {
  for (auto [region, manner] : zip(draft.regions.functions, draft.regions.manners)) {
    manner = manner_of(*region, draft);
    if (manner == Manner::by_first_warp) {
      const SetVector<std::uint64_t> slots = slots_saved_by(*region);
      draft.regions.first_warp_slots.insert(slots.begin(), slots.end());
    }
  }
}

}  // namespace kp::cpu_compiler
