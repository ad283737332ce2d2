// Divergence and reconvergence: where the lanes of a group part ways, and where they meet again.
//
//     if (t < n) {      lanes diverge at this branch;
//       a = 1;          some run this block while the others wait;
//     }
//     use(a);           and they reconverge at this join, where a phi mixes their values.
//
// This is what the literature calls sync dependence. Each side of the branch labels the blocks that
// it reaches, in topological order, and a block that two labels reach is a join.
#pragma once

#include "cpu_compiler/ir/llvm.hpp"

namespace kp::cpu_compiler {

/// What follows from lanes taking both sides of one branch.
struct Spread {
  /// Blocks that some lanes run while others wait further on.
  std::vector<BasicBlock*> apart;
  /// Blocks that lanes reach by different edges, or from different iterations.
  std::vector<BasicBlock*> joins;
  /// Loops that some lanes leave before others.
  std::vector<const Loop*> loops;

  /// Every block that may run without some of the lanes. A block may be listed twice.
  [[nodiscard]] std::vector<BasicBlock*> out_of_step() const;
};

/// A function whose control flow is normalised.
class Flow {
 public:
  explicit Flow(Function& function);

  /// Every block after its forward predecessors, and each loop's blocks together.
  [[nodiscard]] const std::vector<BasicBlock*>& order() const { return order_; }
  [[nodiscard]] unsigned position(const BasicBlock* block) const { return positions_.at(block); }
  [[nodiscard]] bool is_back_edge(const BasicBlock* from, const BasicBlock* to) const {
    return position(to) <= position(from);
  }

  /// Lanes that go to a block that does not `matter` are forgotten.
  [[nodiscard]] Spread spread(BasicBlock* branch,
                              function_ref<bool(const BasicBlock*)> matters) const;
  /// The blocks from which an instruction that passes `test` can be reached.
  [[nodiscard]] SmallPtrSet<const BasicBlock*, 32> leading_to(bool (*test)(const Value*)) const;
  /// The loops that hold such an instruction, at any depth.
  [[nodiscard]] SmallPtrSet<const Loop*, 8> loops_around(bool (*test)(const Value*)) const;

  const DominatorTree dominators;
  const LoopInfo loops;

 private:
  std::vector<BasicBlock*> order_;
  DenseMap<const BasicBlock*, unsigned> positions_;
};

/// What a round adds to `variable`, if that is always the same; otherwise null.
Value* increment_of(const PHINode& variable, const Loop& loop);

/// Whether the launch fails if any lane gets here.
inline bool is_dead_end(const BasicBlock* block) {
  return isa<UnreachableInst>(block->getTerminator());
}

}  // namespace kp::cpu_compiler
