// Loop interchange, for a loop that takes long strides through memory: a grid-stride loop, or a
// walk down a column. One group after another would visit a few bytes of each page. With a barrier
// in the loop, all threads take each round together, and read a row at a time.
//
//     for (i = t; i < n; i += step)            for (i = t; all(i + step < n); i += step)
//       y[i] = x[i];                   =>        y[i] = x[i];
//                                              for (; i < n; i += step)
//                                                y[i] = x[i];
//
// `all` is a counting barrier, or a plain one if all threads take the same number of rounds. Each
// thread still takes its own rounds in order, so a kernel that is free of races cannot tell. The
// loop itself keeps the last round, and all rounds if they are few.
//
// Assumes: normalised control flow, with induction variables split.
// Guarantees: all threads of a block reach the new barriers together. Control flow is normalised.
#include "cpu_compiler/analysis/pace.hpp"
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/regions/regions.hpp"
#include "cpu_compiler/simd/guess.hpp"

namespace kp::cpu_compiler {
namespace {

/// A processor prefetches this many streams, and a set of its cache holds as many lines.
constexpr unsigned few_rounds = 8;

/// In instructions. A longer round hides the wait for memory, and its copy costs compile time.
constexpr unsigned max_round_size = 200;
/// Each is reloaded and saved in every round.
constexpr unsigned max_varying_variables = 4;
/// Short rounds with such variables are taken several at a time.
constexpr unsigned short_round = 24;
constexpr unsigned rounds_at_a_time = 4;
/// Longer ones go in pairs, unless the second would have to wait for the first one's arithmetic.
constexpr unsigned max_paired_round = 48;
constexpr unsigned max_loops = 2;
constexpr unsigned max_foreseen_depth = 12;

/// Whether its varying variables just hand on what was loaded, as a stencil's window does.
bool carries_only_loads(const Loop& loop, const Shapes& usual) {
  return all_of(loop.getHeader()->phis(), [&](const PHINode& variable) {
    return usual.stride(&variable) ||
           isa<LoadInst, PHINode>(variable.getIncomingValueForBlock(loop.getLoopLatch()));
  });
}

/// How many rounds to take between two barriers; 0 if the loop is best left as it is.
unsigned rounds_to_share(const Loop& loop, const Shapes& usual) {
  unsigned size = 0;
  bool has_long_strides = false;
  for (BasicBlock* block : loop.blocks()) {
    size += block->size();
    for (Instruction& instruction : *block) {
      if (is_barrier(&instruction) || relies_on_warp(&instruction)) {
        return 0;
      }
      const Value* address = accessed_address(&instruction);
      has_long_strides |= address != nullptr && !instruction.hasMetadata(private_tag) &&
                          usual.stride(address).value_or(0) != 0 &&
                          takes_long_strides(address, loop);
    }
  }

  const auto varying = count_if(loop.getHeader()->phis(),
                                [&](const PHINode& variable) { return !usual.stride(&variable); });
  if (!has_long_strides || size > max_round_size || varying > max_varying_variables) {
    return 0;
  }
  if (varying == 0 || size > max_paired_round) {
    return 1;
  }
  if (size <= short_round) {
    return rounds_at_a_time;
  }
  return carries_only_loads(loop, usual) ? 2 : 1;
}

/// Whether `value` can be computed for any round, without running the loop.
bool is_foreseeable(const Value* value, const Loop& loop, unsigned depth = 0) {
  if (loop.isLoopInvariant(value)) {
    return true;
  }
  if (const auto* variable = dyn_cast<PHINode>(value)) {
    return variable->getParent() == loop.getHeader() && increment_of(*variable, loop) != nullptr;
  }

  const auto& operation = *cast<Instruction>(value);
  return depth < max_foreseen_depth && is_index_arithmetic(operation) && !operation.isIntDivRem() &&
         all_of(
             operation.operand_values(),
             [&](const Value* operand) { return is_foreseeable(operand, loop, depth + 1); });
}

class Interchange {
 public:
  Interchange(const Loop& loop, unsigned rounds)
      : loop_(loop),
        rounds_(rounds),
        header_(loop.getHeader()),
        preheader_(loop.getLoopPreheader()),
        latch_(loop.getLoopLatch()),
        repeat_(cast<BranchInst>(latch_->getTerminator())),
        entry_(cast<BranchInst>(preheader_->getTerminator())),
        builder_(header_->getContext()) {}

  /// Returns false, having changed no control flow, if the loop does not lend itself to it.
  bool run(const Flow& flow, const Shapes& shapes) {
    if (loop_.getExitingBlock() != latch_ || !is_foreseeable(repeat_->getCondition(), loop_)) {
      return false;
    }
    const bool ends_alike =
        Shapes(flow, GroupModel::whole_strip()).is_uniform(repeat_->getCondition());
    start_before_guard(shapes);
    needs_vote_ = !ends_alike || entry_->isConditional();

    Value* has_many_rounds = is_long();
    if (has_many_rounds == builder_.getFalse() || !can_wait_at_entry(flow, shapes)) {
      return false;
    }
    add_shared_rounds(has_many_rounds);
    return true;
  }

 private:
  /// The value of each of the loop's variables, in some round.
  using Round = DenseMap<const PHINode*, Value*>;

  /// Threads that skip the loop may be needed at a later barrier, so they have to vote too.
  void start_before_guard(const Shapes& shapes) {
    BasicBlock* before = preheader_->getSinglePredecessor();
    const auto can_hoist = [](const Instruction& instruction) {
      return isSafeToSpeculativelyExecute(&instruction) || reads_launch(&instruction);
    };
    if (!shapes.divergent_branches().contains(before) ||
        !all_of(drop_end(*preheader_), can_hoist)) {
      return;
    }

    entry_ = cast<BranchInst>(before->getTerminator());
    before->splice(entry_->getIterator(), preheader_, preheader_->begin(),
                   preheader_->getTerminator()->getIterator());
  }

  /// `value`, in another round.
  Value* foresee(Value* value, const Round& round) {
    if (loop_.isLoopInvariant(value)) {
      return value;
    }
    if (auto* variable = dyn_cast<PHINode>(value)) {
      return round.at(variable);
    }
    const auto& operation = *cast<Instruction>(value);
    const auto operands = map_to_vector(cast<Instruction>(value)->operand_values(),
                                        [&](Value* operand) { return foresee(operand, round); });
    return folded(copy_with(builder_, operation, operands));
  }

  Value* goes_on_after(const Round& round) {
    Value* condition = foresee(repeat_->getCondition(), round);
    return repeat_->getSuccessor(0) == header_ ? condition : builder_.CreateNot(condition);
  }

  /// Only the variables that count are moved on.
  Round later(Round round, unsigned count) {
    for (const PHINode& variable : header_->phis()) {
      if (Value* step = increment_of(variable, loop_)) {
        Value* steps = builder_.CreateMul(step, ConstantInt::get(step->getType(), count));
        round[&variable] = builder_.CreateAdd(round[&variable], steps);
      }
    }
    return round;
  }

  /// Whether a thread that is about to take `round` can take all up to the barrier, and one more.
  Value* has_enough_rounds(const Round& round) {
    Value* enough = goes_on_after(round);
    for (unsigned count = 1; count < rounds_; ++count) {
      enough = builder_.CreateAnd(enough, goes_on_after(later(round, count)));
    }
    return enough;
  }

  [[nodiscard]] Round first_round() const {
    Round round;
    for (const PHINode& variable : header_->phis()) {
      round[&variable] = variable.getIncomingValueForBlock(preheader_);
    }
    return round;
  }

  /// Whether a thread enters the loop, has enough rounds to start with, and seems to have many.
  Value* is_long() {
    builder_.SetInsertPoint(entry_);
    Value* has_enough = has_enough_rounds(first_round());
    Value* is_long =
        builder_.CreateAnd(has_enough, goes_on_after(later(first_round(), few_rounds)));
    if (entry_->isUnconditional() || is_long == builder_.getFalse()) {
      return is_long;
    }
    Value* guard = entry_->getCondition();
    return builder_.CreateLogicalAnd(
        entry_->getSuccessor(0) == preheader_ ? guard : builder_.CreateNot(guard), is_long);
  }

  bool can_wait_at_entry(const Flow& flow, const Shapes& shapes) {
    const std::vector<Instruction*> trial = add_harmless_barriers(entry_, flow, shapes);
    remove_barriers(trial);
    return !trial.empty();
  }

  void append_barrier() {
    tag(call_primitive(builder_, Primitive::barrier, builder_.getVoidTy()), added_barrier_tag);
  }

  Value* holds_for_all(Value* condition) {
    if (!needs_vote_) {
      append_barrier();
      return condition;
    }

    Value* objects = builder_.CreateZExt(builder_.CreateNot(condition), builder_.getInt32Ty());
    CallInst* count =
        call_primitive(builder_, Primitive::barrier_count, objects->getType(), objects);
    return builder_.CreateIsNull(tag(count, added_barrier_tag));
  }

  /// Appends a copy of the loop's body to the builder's block. Returns the round that follows it.
  Round append_round(const Round& round) {
    ValueToValueMapTy copies;
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : loop_.blocks()) {
      blocks.push_back(CloneBasicBlock(block, copies, "", header_->getParent()));
      copies[block] = blocks.back();
    }
    for (PHINode& variable : header_->phis()) {
      cast<PHINode>(copies[&variable])->eraseFromParent();
      copies[&variable] = round.at(&variable);
    }
    remapInstructionsInBlocks(blocks, copies);

    builder_.CreateBr(cast<BasicBlock>(copies[header_]));
    auto* latch = cast<BasicBlock>(copies[latch_]);
    latch->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(latch);

    Round next;
    for (const PHINode& variable : header_->phis()) {
      Value* value = variable.getIncomingValueForBlock(latch_);
      next[&variable] = loop_.isLoopInvariant(value) ? value : &*copies[value];
    }
    return next;
  }

  void add_shared_rounds(Value* has_many_rounds) {
    BasicBlock* before = entry_->getParent();
    BasicBlock* after = SplitBlock(before, entry_);
    BasicBlock* vote = SplitEdge(before, after);
    BasicBlock* body = BasicBlock::Create(vote->getContext(), "", vote->getParent());
    if (before == preheader_) {
      preheader_ = after;
    }

    // The variables go round by way of the vote, and the loop itself goes on from where they stop.
    vote->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(vote);
    const auto arriving = [&](Value* first) {
      PHINode* phi = builder_.CreatePHI(first->getType(), 2);
      phi->addIncoming(first, before);
      return phi;
    };
    Round shared;
    for (PHINode& variable : header_->phis()) {
      shared[&variable] = arriving(variable.getIncomingValueForBlock(preheader_));
      variable.setIncomingValueForBlock(preheader_, shared[&variable]);
    }
    PHINode* is_for = arriving(has_many_rounds);
    builder_.CreateCondBr(holds_for_all(is_for), body, after);

    // With a barrier on either side, that branch is taken once, and not by each group.
    for (BasicBlock* side : {after, body}) {
      builder_.SetInsertPoint(side, side->begin());
      append_barrier();
    }

    Round round = shared;
    for (unsigned count = 0; count < rounds_; ++count) {
      round = append_round(round);
    }
    is_for->addIncoming(has_enough_rounds(round), builder_.GetInsertBlock());
    for (const PHINode& variable : header_->phis()) {
      cast<PHINode>(shared[&variable])->addIncoming(round[&variable], builder_.GetInsertBlock());
    }
    builder_.CreateBr(vote);
  }

  const Loop& loop_;
  unsigned rounds_;  ///< Between two barriers.
  BasicBlock* header_;
  BasicBlock* preheader_;
  BasicBlock* latch_;
  BranchInst* repeat_;
  BranchInst* entry_;       ///< The branch before which the shared rounds go.
  bool needs_vote_ = true;  ///< Whether threads may differ in how many rounds they take.
  Builder builder_;
};

/// Interchanges the first loop that gains by it and whose header is not among those `seen`.
bool interchange_one(Function& function, SmallPtrSetImpl<const BasicBlock*>& seen) {
  const Flow flow(function);
  const Shapes usual(flow, GroupModel::usual_group());
  const Shapes shapes(flow, GroupModel::whole_block(/*loads_agree=*/false));
  for (const Loop* loop : flow.loops.getLoopsInPreorder()) {
    // In a nest, the other loop brings the threads back to memory that is still in the cache.
    const bool is_candidate =
        loop->isOutermost() && loop->isInnermost() && seen.insert(loop->getHeader()).second;
    const unsigned rounds = is_candidate ? rounds_to_share(*loop, usual) : 0;
    if (rounds != 0 && Interchange(*loop, rounds).run(flow, shapes)) {
      return true;
    }
  }
  return false;
}

}  // namespace

void interchange_loops(SimdDraft& draft) {
  // A block of rows with barriers works on a tile, whose loops are short.
  Function& function = *draft.function;
  const bool works_on_tiles =
      draft.has_tiles ||
      (has_rows(function) && any_of(make_pointer_range(instructions(function)), is_barrier));
  if (works_on_tiles || keeps_order(draft)) {
    return;
  }

  SmallPtrSet<const BasicBlock*, 8> seen;
  for (unsigned count = 0; count < max_loops && interchange_one(function, seen); ++count) {
    normalize_control_flow(function);
  }
}

}  // namespace kp::cpu_compiler
