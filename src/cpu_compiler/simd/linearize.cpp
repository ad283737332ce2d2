// The code nests as the dominator tree does. A block with one predecessor is built inside the edge
// that leads to it. Any other block is built after its anchor, which is its dominator or the loop
// that it leaves; edges hand it their lanes and values through variables.
#include "cpu_compiler/simd/linearize.hpp"

#include "cpu_compiler/simd/memory.hpp"

namespace kp::cpu_compiler {
namespace {

/// In instructions. A longer round hides the cost of its mask.
constexpr unsigned max_copied_loop_size = 100;

class Linearizer {
 public:
  Linearizer(const Flow& flow, Values& values, Group& group, bool is_usually_full,
             function_ref<void(ConstantInt*, Value*)> leave)
      : flow_(flow),
        shapes_(values.shapes),
        values_(values),
        lanes_(values.lanes),
        group_(group),
        is_usually_full_(is_usually_full),
        leave_(leave) {
    for (BasicBlock* block : drop_begin(flow.order())) {
      if (!is_dead_end(block)) {
        find_anchor(block);
      }
    }
  }

  /// Builds `block` and all that it dominates.
  void enter(BasicBlock* block, Value* mask) {
    const Loop* loop = flow_.loops.getLoopFor(block);
    if (loop == nullptr || loop->getHeader() != block) {
      run_block(block, mask);
      return;
    }

    const std::vector<BasicBlock*> exits = after_loop_.lookup(loop);
    for_each(exits, [&](BasicBlock* exit) { expect(exit); });

    Inbox inbox = {.mask = lanes_.variable(mask->getType()), .header = lanes_.new_block()};
    if (diverges_on_data(loop)) {
      inbox.signs = lanes_.variable(lanes_.wide_type(mask->getType()));
    }
    inboxes_[block] = inbox;
    BasicBlock* after = lanes_.new_block();
    start_round(inbox, mask);
    if (is_usually_full_ && keeps_lanes_together(*loop)) {
      lanes_.leave_unless(lanes_.every(mask), inbox.header);
      run_full_rounds(*loop, inbox);
      lanes_.CreateBr(after);
    } else {
      lanes_.CreateBr(inbox.header);
    }

    lanes_.SetInsertPoint(inbox.header);
    Value* staying = shapes_.diverges(loop) ? lanes_.read(inbox.mask) : mask;
    if (inbox.signs != nullptr) {
      lanes_.keep_signs(staying, lanes_.read(inbox.signs));
    }
    run_block(block, staying);
    lanes_.CreateBr(after);

    lanes_.SetInsertPoint(after);
    for_each(exits, [&](BasicBlock* exit) { collect(exit, block, loop, mask); });
  }

 private:
  /// What the edges into a block have left for it.
  struct Inbox {
    AllocaInst* mask = nullptr;
    AllocaInst* reached = nullptr;      ///< Unless it is a join, where an empty mask says no.
    BasicBlock* header = nullptr;       ///< Where a back edge jumps to.
    BasicBlock* full_header = nullptr;  ///< The same, while all lanes are in the loop.
    AllocaInst* signs = nullptr;        ///< For a loop whose mask is best kept in vectors.
  };

  const Shapes& usual_shapes() {
    if (!usual_shapes_) {
      usual_shapes_.emplace(flow_, GroupModel::usual_group(lanes_.width));
    }
    return *usual_shapes_;
  }

  bool diverges_on_data(const Loop* loop) {
    return !lanes_.has_mask_registers && shapes_.diverges(loop) && usual_shapes().diverges(loop);
  }

  /// Whether lanes part only where an index meets its bound, as in `i = t; i < n; i += step`.
  bool keeps_lanes_together(const Loop& loop) {
    unsigned size = 0;
    for_each(loop.blocks(), [&](const BasicBlock* block) { size += block->size(); });
    return size <= max_copied_loop_size && loop.isInnermost() && shapes_.diverges(&loop) &&
           loop.getExitingBlock() == loop.getLoopLatch() && !usual_shapes().diverges(&loop);
  }

  /// Builds a copy of the loop that needs no mask. It hands over to the other if lanes part.
  void run_full_rounds(const Loop& loop, Inbox inbox) {
    inbox.full_header = lanes_.new_block();
    lanes_.CreateBr(inbox.full_header);
    lanes_.SetInsertPoint(inbox.full_header);

    std::swap(inboxes_[loop.getHeader()], inbox);
    run_block(loop.getHeader(), lanes_.all_lanes());
    inboxes_[loop.getHeader()] = inbox;
  }

  void start_round(const Inbox& inbox, Value* mask) {
    lanes_.CreateStore(mask, inbox.mask);
    if (inbox.signs != nullptr) {
      lanes_.CreateStore(lanes_.signs_of(mask), inbox.signs);
    }
  }

  /// The anchor is the outermost loop that is left on the way from the dominator, if there is one.
  void find_anchor(BasicBlock* block) {
    const BasicBlock* dominator = flow_.dominators.getNode(block)->getIDom()->getBlock();
    const Loop* left = nullptr;
    for (const Loop* loop = flow_.loops.getLoopFor(dominator);
         loop != nullptr && !loop->contains(block); loop = loop->getParentLoop()) {
      left = loop;
    }

    if (left != nullptr) {
      after_loop_[left].push_back(block);
    } else if (!block->hasNPredecessors(1) && !flow_.loops.isLoopHeader(block)) {
      after_block_[dominator].push_back(block);
    }
  }

  AllocaInst* variable_for(const PHINode& phi) {
    AllocaInst*& variable = phi_variables_[&phi];
    if (variable == nullptr) {
      variable =
          lanes_.variable(shapes_.stride(&phi) ? phi.getType() : lanes_.wide_type(phi.getType()));
    }
    return variable;
  }

  /// Gives a block an empty inbox, before any edge into it is built.
  void expect(BasicBlock* block) {
    Inbox& inbox = inboxes_[block];
    inbox.mask = lanes_.variable(lanes_.all_lanes()->getType());
    inbox.reached = lanes_.variable(lanes_.getInt1Ty());

    // Clearing the phis' variables too keeps old values from being carried round outer loops.
    lanes_.CreateStore(Constant::getNullValue(inbox.mask->getAllocatedType()), inbox.mask);
    lanes_.CreateStore(lanes_.getFalse(), inbox.reached);
    for (const PHINode& phi : block->phis()) {
      AllocaInst* variable = variable_for(phi);
      lanes_.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
    }
  }

  /// Builds a block whose edges have all been built. Its anchor started at `start` under `mask`.
  void collect(BasicBlock* block, BasicBlock* start, const Loop* loop, Value* mask) {
    if (always_leads_to(start, loop, block)) {
      enter(block, mask);
      return;
    }

    const Inbox inbox = inboxes_.at(block);
    Value* arrived = lanes_.read(inbox.mask);
    Value* is_reached = shapes_.is_join(block) ? lanes_.any(arrived) : lanes_.read(inbox.reached);
    lanes_.when(is_reached, [&] { enter(block, arrived); });
  }

  /// Whether all lanes get from `start` to `goal`, going round no earlier loop but `own`.
  bool always_leads_to(BasicBlock* start, const Loop* own, const BasicBlock* goal) const {
    SetVector<BasicBlock*> between;
    between.insert(start);
    for (std::size_t next = 0; next < between.size(); ++next) {
      if (succ_empty(between[next])) {
        return false;
      }
      for (BasicBlock* to : successors(between[next])) {
        if (to == goal || is_dead_end(to) || (own != nullptr && to == start)) {
          continue;
        }
        if (flow_.position(to) <= flow_.position(start) ||
            flow_.position(to) > flow_.position(goal)) {
          return false;
        }
        between.insert(to);
      }
    }
    return true;
  }

  void run_block(BasicBlock* block, Value* mask) {
    const auto bundles = find_bundles(*block, values_);
    for (Instruction& instruction : drop_end(*block)) {
      locate(instruction);
      if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
        values_.define(phi, lanes_.read(variable_for(*phi)));
      } else if (const auto bundle = bundles.find(&instruction); bundle != bundles.end()) {
        widen_bundle(values_, bundle->second, mask);
      } else if (!isa<LoadInst, StoreInst>(instruction)) {
        widen(instruction, mask);
      }
    }

    const std::vector<BasicBlock*> merges = after_block_.lookup(block);
    for_each(merges, [&](BasicBlock* merge) { expect(merge); });
    finish(block, mask);
    for_each(merges, [&](BasicBlock* merge) { collect(merge, block, nullptr, mask); });
  }

  void widen(Instruction& instruction, Value* mask) {
    if (auto* call = dyn_cast<CallInst>(&instruction)) {
      group_.widen_call(values_, *call, mask);
    } else if (isa<FenceInst>(instruction)) {
      copy_with(lanes_, instruction, {});
    } else if (instruction.isAtomic()) {
      widen_atomic(values_, instruction, mask);
    } else if (!values_.compute(instruction, mask)) {
      values_.define(&instruction, values_.replicate(instruction, mask));
    }
  }

  /// Keeps the line, if lines are wanted, but not the chain of inlined calls that led to it.
  void locate(const Instruction& instruction) {
    DISubprogram* scope = lanes_.GetInsertBlock()->getParent()->getSubprogram();
    const DILocation* from = instruction.getDebugLoc();
    if (scope != nullptr && from != nullptr) {
      LLVMContext& llvm = scope->getContext();
      lanes_.SetCurrentDebugLocation(DILocation::get(
          llvm, from->getLine(), 0, DILexicalBlockFile::get(llvm, scope, from->getFile(), 0)));
    }
  }

  /// Builds the block's terminator.
  void finish(BasicBlock* block, Value* mask) {
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (const auto* exit = dyn_cast<ReturnInst>(block->getTerminator())) {
      leave_(cast<ConstantInt>(exit->getReturnValue()), mask);
    } else if (branch == nullptr) {
      lanes_.CreateUnreachable();
      lanes_.SetInsertPoint(lanes_.new_block());
    } else if (BasicBlock* only = block->getUniqueSuccessor()) {
      follow(block, only, mask, lanes_.getTrue());
    } else if (shapes_.is_uniform(branch->getCondition())) {
      branch_uniformly(*branch, mask);
    } else {
      branch_divergently(*branch, mask);
    }
  }

  void branch_uniformly(const BranchInst& branch, Value* mask) {
    const auto take = [&](unsigned side) {
      follow(branch.getParent(), branch.getSuccessor(side), mask, lanes_.getTrue());
    };
    lanes_.branch(values_.scalar(branch.getCondition()), [&] { take(0); }, [&] { take(1); });
  }

  /// A back edge does not come back, so the side that leads to it goes last. Otherwise a side that
  /// goes straight to a join is best first, when it has no other lanes' values to keep.
  unsigned first_side(const BranchInst& branch) const {
    const Loop* loop = flow_.loops.getLoopFor(branch.getParent());
    const auto goes_round = [&](const BasicBlock* to) {
      return loop != nullptr &&
             (to == loop->getHeader() ||
              (to->hasNPredecessors(1) && flow_.dominators.dominates(to, loop->getLoopLatch())));
    };
    if (goes_round(branch.getSuccessor(0)) || goes_round(branch.getSuccessor(1))) {
      return goes_round(branch.getSuccessor(0)) ? 1 : 0;
    }
    return shapes_.is_join(branch.getSuccessor(1)) && branch.getSuccessor(0)->hasNPredecessors(1)
               ? 1
               : 0;
  }

  /// The lanes of a loop over indices usually stay together, and then leave together.
  void branch_divergently(const BranchInst& branch, Value* mask) {
    const BasicBlock* from = branch.getParent();
    const unsigned first = first_side(branch);
    BasicBlock* header = branch.getSuccessor(1 - first);
    const bool is_latch = flow_.is_back_edge(from, header) &&
                          inboxes_.lookup(branch.getSuccessor(first)).mask != nullptr;
    Value* all_stay = is_latch ? values_.all_have(branch.getCondition(), first == 1) : nullptr;
    if (all_stay == nullptr) {
      take_both_sides(branch, first, mask);
      return;
    }

    follow(from, header, mask, all_stay);
    if (mask != lanes_.all_lanes()) {
      take_both_sides(branch, first, mask);
      return;
    }
    lanes_.branch(
        values_.all_have(branch.getCondition(), first == 0),
        [&] { follow(from, branch.getSuccessor(first), mask, lanes_.getTrue()); },
        [&] { take_both_sides(branch, first, mask); }, Lanes::Odds::usually);
  }

  void take_both_sides(const BranchInst& branch, unsigned first, Value* mask) {
    Value* signs = nullptr;
    if (!lanes_.has_mask_registers && !values_.is_scalar_condition(branch.getCondition())) {
      signs = values_.signs_of(branch.getCondition());
    }
    Value* condition = signs == nullptr ? values_.mask_of(branch.getCondition())
                                        : lanes_.mask_of(lanes_.CreateIsNeg(signs));

    for (const unsigned side : {first, 1 - first}) {
      const auto chosen = [&](Value* value) { return side == 0 ? value : lanes_.CreateNot(value); };
      Value* own = lanes_.Insert(BinaryOperator::CreateAnd(mask, chosen(condition)));
      if (signs != nullptr) {
        lanes_.keep_signs(own, lanes_.CreateAnd(lanes_.signs_of(mask), chosen(signs)));
      }

      // The lanes of the second side have no values at a join yet, so the first may set theirs.
      follow(branch.getParent(), branch.getSuccessor(side), own, lanes_.any(own),
             side == first ? mask : own);
    }
  }

  /// Takes an edge with the lanes of `mask`, of which there are some if `taken`. At a join, it may
  /// also set the phis of the other lanes of `free_to_set`.
  void follow(const BasicBlock* from, BasicBlock* to, Value* mask, Value* taken,
              Value* free_to_set = nullptr) {
    const Inbox inbox = inboxes_.lookup(to);

    // Round a loop again, with the lanes that are still in it.
    if (flow_.is_back_edge(from, to)) {
      BasicBlock* again = lanes_.new_block();
      BasicBlock* after = lanes_.new_block();
      lanes_.CreateCondBr(taken, again, after);
      lanes_.SetInsertPoint(again);
      set_phis(from, to, nullptr);
      start_round(inbox, mask);
      const bool is_full = inbox.full_header != nullptr && mask == lanes_.all_lanes();
      lanes_.CreateBr(is_full ? inbox.full_header : inbox.header);
      lanes_.SetInsertPoint(after);
      return;
    }

    // Reconvergence: these lanes are added to those that have come by other edges.
    if (inbox.mask != nullptr && shapes_.is_join(to)) {
      join_phis(from, to, free_to_set == nullptr ? mask : free_to_set);
      lanes_.CreateStore(lanes_.CreateOr(lanes_.read(inbox.mask), mask), inbox.mask);
      return;
    }

    // All lanes that get to the block come by this edge.
    lanes_.when(taken, [&] {
      set_phis(from, to, nullptr);
      if (inbox.mask == nullptr) {
        enter(to, mask);
      } else {
        lanes_.CreateStore(mask, inbox.mask);
        lanes_.CreateStore(lanes_.getTrue(), inbox.reached);
      }
    });
  }

  /// A mask that comes from indices is usually full, and costs AVX2 more to expand than to test.
  void join_phis(const BasicBlock* from, const BasicBlock* to, Value* mask) {
    const auto set = [&](Value* chosen) -> Value* {
      set_phis(from, to, chosen);
      return nullptr;
    };
    const auto blend = [&] { return set(lanes_.expand(mask)); };

    const bool is_cheap = lanes_.has_mask_registers || lanes_.has_signs(mask) || to->phis().empty();
    if (is_cheap && mask != lanes_.all_lanes()) {
      blend();
    } else {
      lanes_.either(lanes_.every(mask), [&] { return set(nullptr); }, blend);
    }
  }

  /// Sets the lanes where `chosen` holds, or all lanes if it is null.
  void set_phis(const BasicBlock* from, const BasicBlock* to, Value* chosen) {
    for (const PHINode& phi : to->phis()) {
      AllocaInst* variable = variable_for(phi);
      Value* incoming = phi.getIncomingValueForBlock(from);
      Value* form = shapes_.stride(&phi) ? values_.scalar(incoming) : values_.wide(incoming);
      if (chosen != nullptr) {
        form = lanes_.blend(chosen, form, lanes_.read(variable));
      }
      lanes_.CreateStore(form, variable);
    }
  }

  const Flow& flow_;
  const Shapes& shapes_;
  std::optional<Shapes> usual_shapes_;
  Values& values_;
  Lanes& lanes_;
  Group& group_;
  bool is_usually_full_;
  function_ref<void(ConstantInt*, Value*)> leave_;
  DenseMap<const BasicBlock*, std::vector<BasicBlock*>> after_block_;
  DenseMap<const Loop*, std::vector<BasicBlock*>> after_loop_;
  DenseMap<const BasicBlock*, Inbox> inboxes_;
  DenseMap<const PHINode*, AllocaInst*> phi_variables_;
};

}  // namespace

void linearize(const Flow& flow, Values& values, Group& group, Value* mask,
               function_ref<void(ConstantInt*, Value*)> leave) {
  Linearizer(flow, values, group, mask == values.lanes.all_lanes(), leave)
      .enter(flow.order().front(), mask);
}

}  // namespace kp::cpu_compiler
