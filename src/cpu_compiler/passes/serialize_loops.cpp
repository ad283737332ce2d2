// Leaves the loops scalar in which lanes would only chase their own pointers, by outlining them.
//
//     for (j = start[t]; j < end[t]; ++j)
//       sum += value[j] * x[column[j]];       =>      sum = loop(start[t], end[t], ...);
//
// Assumes: normalised control flow, and local variables that are still `alloca`s.
// Guarantees: each such loop is a call to an always-inline function, which a group makes for one
// lane after another. A thread walking its own row of a sparse matrix reads neighbouring addresses
// and stops when its row ends; in lock step it would gather, and wait for the longest row. In
// such a loop, a lone conditional store takes no branch.
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

/// A gathered element costs about as much as this many scalar instructions.
constexpr unsigned gather_cost = 5;
/// In instructions: what may run for nothing, in place of a branch.
constexpr unsigned max_idle_size = 6;

/// Whether `value` comes from something that lanes have loaded, each from a place of its own.
bool is_indirect(const Value* value, const Shapes& shapes) {
  SetVector<const Value*> sources;
  sources.insert(value);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    if (!shapes.stride(sources[next])) {
      const auto* source = cast<Instruction>(sources[next]);
      if (isa<LoadInst>(source)) {
        return true;
      }
      sources.insert(source->value_op_begin(), source->value_op_end());
    }
  }
  return false;
}

/// Whether `instruction` has to stay in the group's own code.
bool needs_group(Instruction& instruction) {
  const Value* address = accessed_address(&instruction);
  const bool is_local = address != nullptr && isa<AllocaInst>(getUnderlyingObject(address));
  const bool is_call = isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction);
  return is_local || is_call || instruction.isAtomic() || instruction.isVolatile();
}

bool is_faster_by_lane(const Loop& loop, const Shapes& shapes) {
  unsigned gathers = 0;
  unsigned work = 0;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      if (needs_group(instruction)) {
        return false;
      }

      const Value* address = accessed_address(&instruction);
      if (address != nullptr && is_indirect(address, shapes)) {
        ++gathers;
      }
      if (!isa<PHINode, GetElementPtrInst, SExtInst, ZExtInst>(instruction)) {
        ++work;
      }
    }
  }

  // With a single gather, as in a binary search, lock step wins by overlapping cache misses.
  return gathers >= 2 && work <= gathers * gather_cost;
}

/// The block that `branch` either runs or skips, if that has a store and otherwise only a little
/// arithmetic. More would cost too much where the branch is easy to predict.
BasicBlock* optional_store(const BranchInst& branch) {
  const auto can_run_idly = [](const Instruction& instruction) {
    return isa<StoreInst>(instruction) ||
           (!isa<PHINode, LoadInst>(instruction) && isSafeToSpeculativelyExecute(&instruction));
  };

  for (const unsigned side : {0, 1}) {
    BasicBlock* block = branch.getSuccessor(side);
    BasicBlock* after = branch.getSuccessor(1 - side);
    if (block->hasNPredecessors(1) && block->getSingleSuccessor() == after &&
        block->size() <= max_idle_size && count_if(*block, IsaPred<StoreInst>) == 1 &&
        all_of(drop_end(*block), can_run_idly)) {
      return block;
    }
  }
  return nullptr;
}

/// If-conversion. Where `block` was skipped, its store now goes to a variable that nothing reads.
void run_always(BranchInst& branch, BasicBlock& block) {
  BasicBlock* before = branch.getParent();
  BasicBlock* after = block.getSingleSuccessor();
  Builder builder(&branch);
  const auto choose = [&](Value* if_run, Value* if_skipped) {
    if (branch.getSuccessor(0) != &block) {
      std::swap(if_run, if_skipped);
    }
    // Without the tag, the code generator would make a branch of it again.
    return tag(builder.Insert(SelectInst::Create(branch.getCondition(), if_run, if_skipped)),
               "unpredictable");
  };

  for (Instruction& instruction : make_early_inc_range(drop_end(block))) {
    if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      AllocaInst* nowhere = Builder(&before->getParent()->front().front())
                                .CreateAlloca(store->getValueOperand()->getType());
      nowhere->setAlignment(store->getAlign());
      store->setOperand(1, choose(store->getPointerOperand(), nowhere));
    }
    instruction.dropUBImplyingAttrsAndMetadata();
    instruction.moveBefore(&branch);
  }

  for (PHINode& phi : after->phis()) {
    phi.setIncomingValueForBlock(
        before, choose(phi.getIncomingValueForBlock(&block), phi.getIncomingValueForBlock(before)));
  }
  replace(&branch, builder.CreateBr(after));
  DeleteDeadBlock(&block);
}

/// A branch on what was gathered is often mispredicted, and only once the load has missed the
/// cache.
void remove_short_branches(Function& loop) {
  std::vector<BranchInst*> branches = all<BranchInst>(loop);
  std::erase_if(branches, std::mem_fn(&BranchInst::isUnconditional));
  for (BranchInst* branch : branches) {
    if (BasicBlock* block = optional_store(*branch)) {
      run_always(*branch, *block);
    }
  }
}

/// The blocks of each loop that is better left scalar.
std::vector<std::vector<BasicBlock*>> choose_serial_loops(Function& function) {
  const Flow flow(function);
  const Shapes shapes(flow, {abi::Layout::whole_rows, abi::warp_size});
  std::vector<std::vector<BasicBlock*>> chosen;
  for (const Loop* loop : flow.loops.getLoopsInPreorder()) {
    if (loop->isInnermost() && shapes.diverges(loop) && is_faster_by_lane(*loop, shapes)) {
      chosen.push_back(loop->getBlocks());
    }
  }
  return chosen;
}

}  // namespace

void serialize_loops(SimdDraft& draft) {
  Function& function = *draft.function;
  for (const std::vector<BasicBlock*>& blocks : choose_serial_loops(function)) {
    const CodeExtractorAnalysisCache cache(function);
    if (Function* loop = CodeExtractor(blocks).extractCodeRegion(cache)) {
      stripDebugInfo(*loop);
      remove_short_branches(*loop);
      loop->addFnAttr(Attribute::AlwaysInline);
    }
  }
}

}  // namespace kp::cpu_compiler
