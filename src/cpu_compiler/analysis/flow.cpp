#include "cpu_compiler/analysis/flow.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace kp::cpu_compiler {

std::vector<BasicBlock*> Spread::out_of_step() const {
  std::vector<BasicBlock*> blocks = apart;
  for (const Loop* loop : loops) {
    append_range(blocks, loop->blocks());
  }
  return blocks;
}

Flow::Flow(Function& function) : dominators(function), loops(dominators) {
  // Sort by the reverse post-order of the enclosing loops' headers, then by the block's own.
  DenseMap<const BasicBlock*, SmallVector<unsigned, 4>> keys;
  for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
    const Loop* loop = loops.getLoopFor(block);
    if (loops.isLoopHeader(block)) {
      loop = loop->getParentLoop();
    }
    SmallVector<unsigned, 4> key = keys.lookup(loop == nullptr ? nullptr : loop->getHeader());
    key.push_back(order_.size());
    keys[block] = key;
    order_.push_back(block);
  }

  sort(order_, [&](const BasicBlock* a, const BasicBlock* b) { return keys.at(a) < keys.at(b); });
  for (const auto [index, block] : enumerate(order_)) {
    positions_[block] = index;
  }
}

Spread Flow::spread(BasicBlock* branch, function_ref<bool(const BasicBlock*)> matters) const {
  Spread spread;
  // The blocks that lanes are about to run, by position, each with the side that leads to it.
  std::map<unsigned, BasicBlock*> frontier;
  const auto reach = [&](BasicBlock* block, BasicBlock* side) {
    if (!matters(block)) {
      return;
    }
    // Where two sides meet, they go on as one, which is named after that block.
    BasicBlock*& known_side = frontier.try_emplace(position(block), side).first->second;
    if (known_side != side) {
      known_side = block;
      spread.joins.push_back(block);
    }
  };
  const auto follow = [&](BasicBlock* from, BasicBlock* to, BasicBlock* side) {
    if (!is_back_edge(from, to)) {
      reach(to, side);
      return;
    }

    // Going round a loop that holds the branch, while other lanes have left it.
    const Loop* loop = loops.getLoopFor(to);
    if (loop->contains(branch)) {
      spread.loops.push_back(loop);
      SmallVector<BasicBlock*> exits;
      loop->getUniqueExitBlocks(exits);
      for (BasicBlock* exit : exits) {
        // Lanes come from different rounds, which count as two sides.
        reach(exit, to);
        reach(exit, exit);
      }
    }
  };

  if (!all_of(successors(branch), matters)) {
    return spread;
  }
  for (BasicBlock* side : successors(branch)) {
    follow(branch, side, side);
  }

  // All lanes have reconverged when only one block is left.
  while (frontier.size() > 1) {
    const auto next = frontier.extract(frontier.begin());
    BasicBlock* block = order_[next.key()];
    spread.apart.push_back(block);
    for (BasicBlock* successor : successors(block)) {
      follow(block, successor, next.mapped());
    }
  }
  return spread;
}

SmallPtrSet<const BasicBlock*, 32> Flow::leading_to(bool (*test)(const Value*)) const {
  SmallPtrSet<const BasicBlock*, 32> found;
  std::vector<const BasicBlock*> pending;
  for (const BasicBlock* block : order_) {
    if (any_of(make_pointer_range(*block), test)) {
      pending.push_back(block);
    }
  }

  while (!pending.empty()) {
    const BasicBlock* block = pending.back();
    pending.pop_back();
    if (found.insert(block).second) {
      append_range(pending, predecessors(block));
    }
  }
  return found;
}

SmallPtrSet<const Loop*, 8> Flow::loops_around(bool (*test)(const Value*)) const {
  SmallPtrSet<const Loop*, 8> found;
  for (const BasicBlock* block : order_) {
    const Loop* loop = any_of(make_pointer_range(*block), test) ? loops.getLoopFor(block) : nullptr;
    while (loop != nullptr && found.insert(loop).second) {
      loop = loop->getParentLoop();
    }
  }
  return found;
}

Value* increment_of(const PHINode& variable, const Loop& loop) {
  using namespace PatternMatch;
  Value* step = nullptr;
  Value* next = variable.getIncomingValueForBlock(loop.getLoopLatch());
  return match(next, m_c_Add(m_Specific(&variable), m_Value(step))) && loop.isLoopInvariant(step)
             ? step
             : nullptr;
}

}  // namespace kp::cpu_compiler
