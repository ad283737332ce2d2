// Adds barriers to a very long kernel, so that its regions are short. LLVM's time grows as the
// square of a function's length, and each region of such a kernel becomes a function of its own.
//
//     first_half();                 first_half();
//     second_half();      =>        __syncthreads();
//                                   second_half();
//
// Assumes: normalised control flow, and that it is settled whether there are strips.
// Guarantees: all threads that have not exited reach each new barrier together. Code that only some
// of them run, such as a divergent loop, stays as long as it is.
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/regions/regions.hpp"

namespace kp::cpu_compiler {
namespace {

/// In instructions.
constexpr unsigned region_length = 400;

/// The main path: from the entry, always to the block that dominates the most code.
std::vector<BasicBlock*> find_spine(const Flow& flow, DenseMap<BasicBlock*, unsigned>& weights) {
  DenseMap<BasicBlock*, BasicBlock*> heaviest_child;
  for (BasicBlock* block : reverse(drop_begin(flow.order()))) {
    BasicBlock* parent = flow.dominators.getNode(block)->getIDom()->getBlock();
    const unsigned weight = weights[block] += block->size();
    weights[parent] += weight;
    if (weight > weights.lookup(heaviest_child.lookup(parent))) {
      heaviest_child[parent] = block;
    }
  }
  weights[flow.order().front()] += flow.order().front()->size();

  std::vector<BasicBlock*> spine;
  for (BasicBlock* block = flow.order().front(); block != nullptr;
       block = heaviest_child.lookup(block)) {
    spine.push_back(block);
  }
  return spine;
}

std::vector<Instruction*> find_cuts(const Flow& flow) {
  DenseMap<BasicBlock*, unsigned> weights;
  const std::vector<BasicBlock*> spine = find_spine(flow, weights);

  std::vector<Instruction*> cuts;
  unsigned length = 0;
  for (const auto [index, block] : enumerate(spine)) {
    // What branches off here is counted as if it came at the block's end.
    const unsigned rest = index + 1 < spine.size() ? weights[spine[index + 1]] : 0;
    const unsigned beside = weights[block] - block->size() - rest;
    for (Instruction& instruction : make_range(block->getFirstInsertionPt(), block->end())) {
      length = is_barrier(&instruction) ? 0 : length + 1;
      if (length > region_length) {
        cuts.push_back(&instruction);
        length = 0;
      }
    }
    length += beside;
  }
  return cuts;
}

}  // namespace

void shorten_regions(SimdDraft& draft) {
  Function& function = *draft.function;
  if (function.getInstructionCount() <= longest_function || draft.has_tiles ||
      shows_order(function) || draft.options.races) {
    return;
  }

  const Flow flow(function);
  add_harmless_barriers(find_cuts(flow), flow, Shapes(flow, threads_in_step(draft)));
}

}  // namespace kp::cpu_compiler
