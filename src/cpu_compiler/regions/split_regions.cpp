// Cuts a kernel at its barriers into regions, each of which all threads finish before the next.
// Once each region is in a loop over the block's threads, this is loop fission at the barriers, and
// no thread ever has to be suspended.
//
//     v = x[t];                     region 0:  v = x[t];  saved[t] = v;  tile[t] = v;  return 1;
//     tile[t] = v;          =>
//     __syncthreads();
//     x[t] = v + tile[0];           region 1:  x[t] = saved[t] + tile[0];  return 0;
//
// Assumes: normalised control flow, no locals, and the signature of a region.
// Guarantees: no region holds a barrier, and each is normalised. crossings.hpp says what becomes of
// a value that lives across a barrier.
// Throws `NeedsSimpleForm` if threads may wait at different barriers.
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "cpu_compiler/analysis/convergence.hpp"
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/passes/passes.hpp"
#include "cpu_compiler/regions/crossings.hpp"
#include "cpu_compiler/regions/regions.hpp"

namespace kp::cpu_compiler {
namespace {

/// Whether a region that gets to `block` has hardly anything left to do.
bool ends_soon(const BasicBlock& block) {
  constexpr unsigned few_instructions = 3;
  unsigned count = 0;
  for (const Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
    if (is_barrier(&instruction) || isa<ReturnInst>(instruction)) {
      return true;
    }
    if (++count > few_instructions) {
      break;
    }
  }
  return is_dead_end(&block);
}

/// The blocks in which paths from different barriers meet, as at the head of a loop around one.
std::vector<BasicBlock*> find_confluences(const Flow& flow,
                                          const SmallPtrSetImpl<const BasicBlock*>& out_of_step) {
  const auto loops_with_barriers = flow.loops_around(is_barrier);

  // For each block's end: the last barrier or confluence on the way there.
  DenseMap<const BasicBlock*, const BasicBlock*> origins;
  std::vector<BasicBlock*> confluences;
  for (BasicBlock* block : flow.order()) {
    SmallPtrSet<const BasicBlock*, 4> sources;
    for (const BasicBlock* from : predecessors(block)) {
      if (!flow.is_back_edge(from, block)) {
        sources.insert(origins.lookup(from));
      }
    }

    const bool heads_loop = flow.loops.isLoopHeader(block) &&
                            loops_with_barriers.contains(flow.loops.getLoopFor(block));
    const bool is_confluence = heads_loop || sources.size() > 1;
    if (is_confluence && !out_of_step.contains(block) && !ends_soon(*block)) {
      confluences.push_back(block);
    }

    const bool is_origin = is_confluence || any_of(make_pointer_range(*block), is_barrier);
    origins[block] = is_origin || sources.empty() ? block : *sources.begin();
  }
  return confluences;
}

/// The code after a confluence would be copied into the region of each path, and a run of them
/// makes the copies grow quadratically. An extra barrier is harmless where threads are in step.
void add_barriers_at_confluences(const Flow& flow, const Shapes& shapes, const Shapes& with_races) {
  const auto ahead = flow.leading_to(is_barrier);
  const bool exited_apart = exits_apart(flow, with_races);
  std::vector<Instruction*> after_the_last;
  for (BasicBlock* block : find_confluences(flow, blocks_out_of_step(flow, shapes))) {
    Instruction* start = &*block->getFirstInsertionPt();
    if (ahead.contains(block)) {
      add_barrier(start);
    } else {
      after_the_last.push_back(start);
    }
  }

  // Nothing was known of threads' being in step where no barrier lay ahead.
  const auto added = add_harmless_barriers(after_the_last, flow, with_races);
  if (!added.empty() && exits_apart(flow, with_races) != exited_apart) {
    remove_barriers(added);
  }
}

/// `__syncthreads_count`: each thread adds its vote to the region's tally, and the next region is
/// given the total.
void count_through_tally(CallInst& barrier, BasicBlock& resumption) {
  Function& function = *barrier.getFunction();
  Builder builder(&barrier);
  Value* vote = without_extension(barrier.getArgOperand(0));
  if (!vote->getType()->isIntegerTy(1)) {
    vote = builder.CreateIsNotNull(vote);
  }
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(vote, &barrier, /*Unreachable=*/false));
  tag(builder.CreateAtomicRMW(AtomicRMWInst::Add, function.getArg(1), builder.getInt32(1),
                              MaybeAlign(), AtomicOrdering::Monotonic),
      private_tag);

  builder.SetInsertPoint(resumption.begin());
  barrier.replaceAllUsesWith(builder.CreateFreeze(function.getArg(2)));
}

/// Ends a block in place of each barrier. Returns the blocks in which threads resume.
std::vector<BasicBlock*> isolate_barriers(Function& function, Regions& regions, bool watched) {
  std::vector<BasicBlock*> resumptions;
  for (CallInst* barrier : all<CallInst>(function)) {
    if (!is_barrier(barrier)) {
      continue;
    }
    BasicBlock* resumption = SplitBlock(barrier->getParent(), barrier->getNextNode());
    resumptions.push_back(resumption);
    regions.follows_grid_sync.push_back(primitive_of(barrier) == Primitive::grid_sync);
    regions.follows_watched_barrier.push_back(watched && !barrier->hasMetadata(added_barrier_tag));
    if (primitive_of(barrier) == Primitive::barrier_count) {
      count_through_tally(*barrier, *resumption);
    }
    barrier->eraseFromParent();
  }
  return resumptions;
}

class RegionSplitter {
 public:
  RegionSplitter(Function& function, ArrayRef<BasicBlock*> resumptions, GroupModel together,
                 Regions& regions)
      : function_(function), crossings_(function, resumptions, together, regions) {
    starts_[&function.getEntryBlock()] = 0;
    for (const auto [index, block] : enumerate(resumptions)) {
      starts_[block] = index + 1;
    }
  }

  std::vector<Function*> extract_all() {
    std::vector<Function*> regions;
    for (const auto& [block, number] : starts_) {
      regions.push_back(extract(block));
    }
    return regions;
  }

 private:
  SetVector<BasicBlock*> blocks_of(BasicBlock* first) const {
    SetVector<BasicBlock*> blocks;
    blocks.insert(first);
    for (std::size_t next = 0; next < blocks.size(); ++next) {
      for (BasicBlock* successor : successors(blocks[next])) {
        if (!starts_.contains(successor)) {
          blocks.insert(successor);
        }
      }
    }
    return blocks;
  }

  Function* extract(BasicBlock* first) {
    Function* region = Function::Create(function_.getFunctionType(), GlobalValue::InternalLinkage,
                                        function_.getName(), function_.getParent());
    region->setAttributes(function_.getAttributes());
    ValueToValueMapTy restored;
    ValueToValueMapTy copies;
    for (const auto [old, fresh] : zip(function_.args(), region->args())) {
      restored[&old] = copies[&old] = &fresh;
    }

    BasicBlock* prologue = BasicBlock::Create(region->getContext(), "", region);
    Builder builder(prologue);
    crossings_.restore(builder, first, restored);

    // Copy the blocks. An edge that crosses a barrier becomes a return.
    const SetVector<BasicBlock*> blocks = blocks_of(first);
    for (BasicBlock* block : blocks) {
      BasicBlock* copy = CloneBasicBlock(block, copies, "", region);
      copies[block] = copy;
      for (PHINode& phi : copy->phis()) {
        phi.removeIncomingValueIf(
            [&](unsigned index) { return !blocks.contains(phi.getIncomingBlock(index)); }, false);
      }
      if (const auto* next = starts_.find(block->getSingleSuccessor()); next != starts_.end()) {
        copy->getTerminator()->eraseFromParent();
        builder.SetInsertPoint(copy);
        crossings_.save(builder, next->first, blocks);
        builder.CreateRet(builder.getInt32(next->second));
      }
    }

    Builder(prologue).CreateBr(cast<BasicBlock>(copies[first]));
    connect(*region, crossings_.needed_at(first), restored, copies);
    for (BasicBlock& block : make_early_inc_range(*region)) {
      MergeBlockIntoPredecessor(&block);
    }

    // Not simplifycfg, which would merge the returns and hide which regions follow.
    run_passes(*region, "early-cse,adce");
    tidy_crossings(*region);
    normalize_control_flow(*region);
    return region;
  }

  /// Points each use at the copy of its value, or the restored one, or a merge of the two.
  static void connect(Function& region, ArrayRef<Instruction*> needed, ValueToValueMapTy& restored,
                      ValueToValueMapTy& copies) {
    std::vector<std::pair<Instruction*, Value*>> both;
    for (Instruction* value : needed) {
      if (copies.count(value) == 0) {
        copies[value] = restored[value];
      } else {
        both.emplace_back(cast<Instruction>(copies[value]), restored[value]);
      }
    }
    for (Instruction& instruction : instructions(region)) {
      RemapInstruction(&instruction, copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    }

    // In a loop around a barrier, a value is restored at the start and computed again later.
    for (const auto& [copy, earlier] : both) {
      SSAUpdater updater;
      updater.Initialize(copy->getType(), "");
      updater.AddAvailableValue(&region.getEntryBlock(), earlier);
      updater.AddAvailableValue(copy->getParent(), copy);
      for (Use* use : to_vector(make_pointer_range(copy->uses()))) {
        updater.RewriteUseAfterInsertions(*use);
      }
    }
  }

  Function& function_;
  const Crossings crossings_;
  MapVector<BasicBlock*, unsigned> starts_;  ///< The number of the region that starts at each.
};

void check_barriers(Function& function, GroupModel together, Regions& regions) {
  // Within one block, only a race makes loads disagree, and that is caught when the kernel runs.
  const Flow flow(function);
  const Shapes shapes(flow, together.spans_blocks ? together : GroupModel::whole_block());
  if (const Instruction* barrier = barrier_out_of_step(flow, shapes)) {
    throw NeedsSimpleForm{source_line(*barrier) +
                          ": threads may wait at this barrier while others wait at another"};
  }

  const Shapes with_races(flow, together);
  add_barriers_at_confluences(flow, shapes, with_races);
  regions.exits_apart = exits_apart(flow, with_races);
  regions.may_race_to_barriers = barrier_out_of_step(flow, with_races) != nullptr;
}

}  // namespace

void split_regions(SimdDraft& draft) {
  Function& function = *draft.function;
  Regions& regions = draft.regions;
  regions = {.follows_grid_sync = {false},
             .follows_watched_barrier = {false},
             .lane_bytes = draft.locals.bytes,
             .alignment = draft.locals.alignment};

  const GroupModel together = threads_in_step(draft);
  if (any_of(make_pointer_range(instructions(function)), is_barrier)) {
    check_barriers(function, together, regions);
  }

  const auto resumptions = isolate_barriers(function, regions, draft.options.races);
  regions.functions = RegionSplitter(function, resumptions, together, regions).extract_all();
  regions.manners.assign(regions.functions.size(), Manner::by_group);
  std::exchange(draft.function, nullptr)->eraseFromParent();
}

}  // namespace kp::cpu_compiler
