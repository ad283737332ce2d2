#include "cpu_compiler/regions/crossings.hpp"

#include <llvm/ADT/SetOperations.h>

#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr unsigned max_recomputed_cost = 24;
constexpr unsigned unaffordable = max_recomputed_cost + 1;
constexpr StringLiteral reload_tag = "kp.reload";

/// A vector of bits is packed, so truth values are saved as integers.
Type* slot_type(const Value* value) {
  Type* type = value->getType();
  return type->isIntegerTy(1) ? Type::getInt32Ty(type->getContext()) : type;
}

bool is_save(const User* user) {
  return isa<StoreInst>(user) && cast<StoreInst>(user)->hasMetadata(unmasked_tag);
}

/// Saves come last in a region, so a reload that passes none still finds the old value.
void sink_to_first_use(LoadInst& reload, const LoopInfo& loops) {
  Instruction* first = nullptr;
  for (User* user : reload.users()) {
    auto* use = cast<Instruction>(user);
    if (isa<PHINode>(use) || is_save(use) ||
        (first != nullptr && first->getParent() != use->getParent())) {
      return;
    }
    if (first == nullptr || use->comesBefore(first)) {
      first = use;
    }
  }

  if (first != nullptr && loops.getLoopFor(first->getParent()) == nullptr) {
    reload.moveBefore(first);
  }
}

}  // namespace

Crossings::Crossings(Function& function, ArrayRef<BasicBlock*> resumptions, GroupModel together,
                     Regions& regions)
    : flow_(function),
      within_block_(flow_, GroupModel::whole_block()),
      together_(flow_, together),
      layout_(function.getDataLayout()),
      regions_(regions) {
  for (const BasicBlock* start : resumptions) {
    needed_.try_emplace(start);
  }
  if (!resumptions.empty()) {
    for (BasicBlock* block : flow_.order()) {
      for (Instruction& value : *block) {
        costs_[&value] = cost_to_recompute(value);
        find_crossings(value);
      }
    }
  }

  for (const auto& [value, slot] : first_slots_) {
    if (const auto* variable = dyn_cast<PHINode>(value)) {
      SmallPtrSet<const PHINode*, 4> seen;
      coalesce(variable, *variable, seen);
    }
  }
  place_slots();
}

/// Rematerialization: in instructions, with one for the reload of each uniform operand. The uniform
/// part of a thread's own value counts as one too, since it leaves the loop over groups.
unsigned Crossings::cost_to_recompute(Instruction& value) const {
  const bool is_index =
      value.getType()->isIntOrPtrTy() && !value.isIntDivRem() &&
      isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst, SelectInst, MinMaxIntrinsic>(
          value);
  if (!is_index && reach_of(primitive_of(&value)) != Reach::pure &&
      !value.hasMetadata(LLVMContext::MD_invariant_load)) {
    return unaffordable;
  }

  unsigned cost = 1;
  for (Value* operand : value.operand_values()) {
    const unsigned own = costs_.lookup(operand);
    const bool is_cheap = within_block_.is_uniform(operand) &&
                          (own == unaffordable || !within_block_.is_uniform(&value));
    cost += is_cheap ? std::min(own, 1U) : own;
  }
  return std::min(cost, unaffordable);
}

bool Crossings::is_saved(const Instruction* value) const {
  return costs_.at(value) == unaffordable;
}

/// Liveness: walks back from each use to the definition, noting the barriers on the way.
void Crossings::find_crossings(Instruction& value) {
  SmallVector<BasicBlock*> pending;
  for (const Use& use : value.uses()) {
    auto* user = cast<Instruction>(use.getUser());
    const auto* phi = dyn_cast<PHINode>(user);
    pending.push_back(phi == nullptr ? user->getParent() : phi->getIncomingBlock(use));
  }

  SmallPtrSet<BasicBlock*, 16> seen = {value.getParent()};
  while (!pending.empty()) {
    BasicBlock* block = pending.pop_back_val();
    if (seen.insert(block).second) {
      append_range(pending, predecessors(block));
      if (needed_.contains(block)) {
        need(block, &value);
      }
    }
  }
}

void Crossings::need(const BasicBlock* start, Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || needed_[start].contains(instruction)) {
    return;
  }

  if (!is_saved(instruction)) {
    for (Value* operand : instruction->operand_values()) {
      need(start, operand);
    }
    needed_[start].insert(instruction);
    return;
  }

  const auto [known, is_new] = first_slots_.try_emplace(instruction, slots_.size());
  if (is_new) {
    const Home in_scratch = within_block_.is_uniform(value) ? Home::group : Home::thread;
    merged_into_.push_back(slots_.size());
    slots_.push_back({together_.is_uniform(value) ? Home::variable : in_scratch, slot_type(value)});
  }
  slots_[known->second].barriers.insert(start);
  needed_[start].insert(instruction);
}

unsigned Crossings::slot_number(const Instruction* value) const {
  unsigned number = first_slots_.lookup(value);
  while (merged_into_[number] != number) {
    number = merged_into_[number];
  }
  return number;
}

/// Gives the values that `source` chooses from the slot of `variable`. A region reloads before it
/// saves, so two values are in each other's way only if both cross the same barrier.
void Crossings::coalesce(const Instruction* variable, const PHINode& source,
                         SmallPtrSetImpl<const PHINode*>& seen) {
  for (const Value* incoming : source.incoming_values()) {
    const auto* value = dyn_cast<Instruction>(incoming);
    if (!first_slots_.contains(value)) {
      const auto* merge = dyn_cast<PHINode>(incoming);
      if (merge != nullptr && seen.insert(merge).second) {
        coalesce(variable, *merge, seen);
      }
      continue;
    }

    Slot& kept = slots_[slot_number(variable)];
    const Slot& other = slots_[slot_number(value)];
    if (kept.home == other.home && set_intersection(kept.barriers, other.barriers).empty()) {
      set_union(kept.barriers, other.barriers);
      merged_into_[slot_number(value)] = slot_number(variable);
    }
  }
}

void Crossings::place_slots() {
  for (auto [number, slot] : enumerate(slots_)) {
    if (merged_into_[number] != number) {
      continue;
    }
    if (slot.home == Home::variable) {
      slot.place = regions_.carried.size();
      regions_.carried.push_back(slot.type);
      continue;
    }

    unsigned& total = slot.home == Home::group ? regions_.group_bytes : regions_.lane_bytes;
    slot.place = alignTo(total, 4);
    total = slot.place + layout_.getTypeAllocSize(slot.type);
  }
  regions_.lane_bytes = alignTo(regions_.lane_bytes, 4);
}

ArrayRef<Instruction*> Crossings::needed_at(const BasicBlock* start) const {
  const auto found = needed_.find(start);
  return found == needed_.end() ? ArrayRef<Instruction*>() : found->second.getArrayRef();
}

Value* Crossings::address_of(Builder& builder, const Slot& slot, bool is_outgoing) const {
  if (slot.home == Home::variable) {
    return call_primitive(builder, Primitive::carried, builder.getPtrTy(),
                          {builder.getInt32(slot.place), builder.getInt1(is_outgoing)});
  }

  const auto scratch = [&](unsigned offset, unsigned stride) {
    return call_primitive(builder, Primitive::scratch, builder.getPtrTy(),
                          {builder.getInt32(offset), builder.getInt32(stride)});
  };
  if (slot.home == Home::thread) {
    return scratch(slot.place, layout_.getTypeAllocSize(slot.type));
  }

  // The group's own slots come after those of all its lanes.
  return builder.CreatePtrAdd(scratch(regions_.lane_bytes, 0), builder.getInt64(slot.place));
}

void Crossings::restore(Builder& builder, const BasicBlock* start,
                        ValueToValueMapTy& values) const {
  for (Instruction* value : needed_at(start)) {
    if (is_saved(value)) {
      const Slot& slot = slots_[slot_number(value)];
      Value* address = address_of(builder, slot, /*is_outgoing=*/false);
      LoadInst* saved = builder.CreateAlignedLoad(slot.type, address, Align(4));
      if (slot.home == Home::variable) {
        invariant(saved);
      }
      values[value] =
          builder.CreateTrunc(tag(tag(saved, private_tag), reload_tag), value->getType());
    } else {
      values[value] = builder.Insert(value->clone());
      RemapInstruction(cast<Instruction>(values[value]), values, RF_NoModuleLevelChanges);
    }
  }
}

void Crossings::save(Builder& builder, const BasicBlock* next,
                     const SetVector<BasicBlock*>& blocks) const {
  for (Instruction* value : needed_at(next)) {
    if (is_saved(value) && blocks.contains(value->getParent())) {
      const Slot& slot = slots_[slot_number(value)];
      Value* address = address_of(builder, slot, /*is_outgoing=*/true);
      StoreInst* store =
          builder.CreateAlignedStore(builder.CreateZExt(value, slot.type), address, Align(4));
      tag(tag(store, private_tag), unmasked_tag);
    }
  }
}

bool is_work(const Instruction& instruction) {
  const auto* store = dyn_cast<StoreInst>(&instruction);
  return instruction.mayHaveSideEffects() &&
         (store == nullptr || primitive_of(store->getPointerOperand()) != Primitive::carried);
}

void tidy_crossings(Function& region) {
  for (StoreInst* store : all<StoreInst>(region)) {
    Value* value = store->getValueOperand();
    if (is_save(store) && getLoadStorePointerOperand(value) == store->getPointerOperand()) {
      store->eraseFromParent();
      RecursivelyDeleteTriviallyDeadInstructions(value);
    }
  }

  const DominatorTree dominators(region);
  const LoopInfo loops(dominators);
  for (LoadInst* load : all<LoadInst>(region)) {
    if (load->hasMetadata(reload_tag)) {
      sink_to_first_use(*load, loops);
    }
  }
}

}  // namespace kp::cpu_compiler
