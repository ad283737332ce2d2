// The values that live across a barrier, and how the next region gets each of them:
//
//     i = start + threadIdx.x      cheap arithmetic on indices      it is computed again
//     k = k / 2                    the same for all threads         one variable carries it
//     n = counts[blockIdx.x]       loaded from one address          a slot for each group
//     sum += x[i]                  anything else                    a slot for each thread
//
// Slots are in scratch memory. A loop's variable shares one with its next value where it can, so a
// region that only hands the value on does not touch it.
#pragma once

#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/ir/lowering.hpp"

namespace kp::cpu_compiler {

class Crossings {
 public:
  /// A barrier preceded each of the `resumptions`. Adds the slots to `regions`.
  Crossings(Function& function, ArrayRef<BasicBlock*> resumptions, GroupModel together,
            Regions& regions);

  /// Operands come before their users.
  [[nodiscard]] ArrayRef<Instruction*> needed_at(const BasicBlock* start) const;
  /// Recomputes or reloads what the region at `start` needs from earlier ones.
  void restore(Builder& builder, const BasicBlock* start, ValueToValueMapTy& values) const;
  /// Saves what `next` needs. What these `blocks` did not compute is in its slot already.
  void save(Builder& builder, const BasicBlock* next, const SetVector<BasicBlock*>& blocks) const;

 private:
  enum class Home : std::uint8_t { variable, group, thread };

  struct Slot {
    Home home;
    Type* type;
    SmallPtrSet<const BasicBlock*, 4> barriers;  ///< The starts at which it is in use.
    unsigned place = 0;                          ///< An offset, or the number of a variable.
  };

  [[nodiscard]] unsigned cost_to_recompute(Instruction& value) const;
  [[nodiscard]] bool is_saved(const Instruction* value) const;
  void find_crossings(Instruction& value);
  void need(const BasicBlock* start, Value* value);
  void coalesce(const Instruction* variable, const PHINode& source,
                SmallPtrSetImpl<const PHINode*>& seen);
  void place_slots();
  [[nodiscard]] unsigned slot_number(const Instruction* value) const;
  Value* address_of(Builder& builder, const Slot& slot, bool is_outgoing) const;

  const Flow flow_;
  const Shapes within_block_;
  const Shapes together_;
  const DataLayout& layout_;
  Regions& regions_;
  DenseMap<const BasicBlock*, SetVector<Instruction*>> needed_;
  DenseMap<const Value*, unsigned> costs_;
  MapVector<const Instruction*, unsigned> first_slots_;  ///< Before any were merged.
  std::vector<Slot> slots_;
  std::vector<unsigned> merged_into_;  ///< For each slot: itself, or another that stands for it.
};

/// Whether each thread has to come by this instruction of a region, even if another has.
bool is_work(const Instruction& instruction);

/// Drops the saves that change nothing, and puts off each reload until it is needed.
void tidy_crossings(Function& region);

}  // namespace kp::cpu_compiler
