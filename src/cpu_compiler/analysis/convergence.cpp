#include "cpu_compiler/analysis/convergence.hpp"

#include <llvm/ADT/BitVector.h>

#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {
namespace {

/// An operation on `__activemask()` names only lanes that are present.
bool waits_for_lanes(const Value* value) {
  return is_warp_operation(value) && primitive_of(value) != Primitive::active_mask &&
         primitive_of(cast<CallInst>(value)->getArgOperand(0)) != Primitive::active_mask;
}

std::uint32_t possible_lanes(const Instruction& operation) {
  const auto* mask = dyn_cast<ConstantInt>(operation.getOperand(0));
  return mask == nullptr ? ~0U : mask->getZExtValue();
}

/// By position: the blocks that lanes can reach from one side of a branch without looping.
BitVector blocks_from(const Flow& flow, const BasicBlock* branch, const BasicBlock* side) {
  BitVector reached(flow.order().size());
  if (!flow.is_back_edge(branch, side)) {
    reached.set(flow.position(side));
  }
  for (int at = reached.find_first(); at >= 0; at = reached.find_next(at)) {
    for (const BasicBlock* successor : successors(flow.order()[at])) {
      if (!flow.is_back_edge(flow.order()[at], successor)) {
        reached.set(flow.position(successor));
      }
    }
  }
  return reached;
}

std::vector<const Instruction*> operations_only_in(const Flow& flow, BitVector blocks,
                                                   const BitVector& other_blocks) {
  std::vector<const Instruction*> operations;
  for (const unsigned at : blocks.reset(other_blocks).set_bits()) {
    copy_if(make_pointer_range(*flow.order()[at]), std::back_inserter(operations), waits_for_lanes);
  }
  return operations;
}

}  // namespace

SmallPtrSet<const BasicBlock*, 32> blocks_out_of_step(const Flow& flow, const Shapes& shapes) {
  const auto ahead = flow.leading_to(is_barrier);
  SmallPtrSet<const BasicBlock*, 32> blocks;
  for (BasicBlock* branch : shapes.divergent_branches()) {
    const Spread spread =
        flow.spread(branch, [&](const BasicBlock* block) { return ahead.contains(block); });
    blocks.insert(spread.apart.begin(), spread.apart.end());
    for (const Loop* loop : spread.loops) {
      blocks.insert(loop->block_begin(), loop->block_end());
    }
  }
  return blocks;
}

bool exits_apart(const Flow& flow) {
  const Shapes shapes(flow, GroupModel::whole_block(/*loads_agree=*/false));
  const auto ahead = flow.leading_to(is_barrier);
  const auto has_barrier_ahead = [&](const BasicBlock* block) { return ahead.contains(block); };
  const auto exits = [&](const BasicBlock* block) {
    return !ahead.contains(block) && !is_dead_end(block);
  };
  const auto may_part = [&](const BasicBlock* block) {
    return any_of(successors(block), has_barrier_ahead) && any_of(successors(block), exits);
  };
  const auto out_of_step = blocks_out_of_step(flow, shapes);
  return any_of(shapes.divergent_branches(), may_part) || any_of(out_of_step, may_part);
}

const Instruction* find_split_warp_operation(const Flow& flow, const Shapes& shapes) {
  const auto ahead = flow.leading_to(waits_for_lanes);
  for (BasicBlock* branch : shapes.divergent_branches()) {
    if (!all_of(successors(branch), [&](BasicBlock* side) { return ahead.contains(side); })) {
      continue;
    }
    const auto* jump = cast<BranchInst>(branch->getTerminator());
    const auto first = blocks_from(flow, branch, jump->getSuccessor(0));
    const auto second = blocks_from(flow, branch, jump->getSuccessor(1));
    const std::vector<const Instruction*> others = operations_only_in(flow, second, first);
    for (const Instruction* operation : operations_only_in(flow, first, second)) {
      if (any_of(others, [&](const Instruction* other) {
            return (possible_lanes(*operation) & possible_lanes(*other)) != 0;
          })) {
        return operation;
      }
    }
  }
  return nullptr;
}

}  // namespace kp::cpu_compiler
