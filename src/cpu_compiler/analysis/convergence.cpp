#include "cpu_compiler/analysis/convergence.hpp"

#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {
namespace {

SmallPtrSet<const BasicBlock*, 32> blocks_apart_before(bool (*is_meeting)(const Value*),
                                                       const Flow& flow, const Shapes& shapes) {
  const auto ahead = flow.leading_to(is_meeting);
  SmallPtrSet<const BasicBlock*, 32> blocks;
  for (BasicBlock* branch : shapes.divergent_branches()) {
    const Spread spread =
        flow.spread(branch, [&](const BasicBlock* block) { return ahead.contains(block); });
    for (const BasicBlock* block : spread.out_of_step()) {
      blocks.insert(block);
    }
  }
  return blocks;
}

}  // namespace

SmallPtrSet<const BasicBlock*, 32> blocks_out_of_step(const Flow& flow, const Shapes& shapes) {
  return blocks_apart_before(is_barrier, flow, shapes);
}

SmallPtrSet<const BasicBlock*, 32> blocks_unfit_for_barriers(const Flow& flow,
                                                             const Shapes& shapes) {
  const auto is_meeting = [](const Value* value) {
    return is_barrier(value) || relies_on_warp(value);
  };
  return blocks_apart_before(is_meeting, flow, shapes);
}

const Instruction* barrier_out_of_step(const Flow& flow, const Shapes& shapes) {
  const auto out_of_step = blocks_out_of_step(flow, shapes);
  for (const Instruction& instruction : instructions(*flow.order().front()->getParent())) {
    if (is_barrier(&instruction) && out_of_step.contains(instruction.getParent())) {
      return &instruction;
    }
  }
  return nullptr;
}

bool exits_apart(const Flow& flow, const Shapes& shapes) {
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

}  // namespace kp::cpu_compiler
