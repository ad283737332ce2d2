// Copies pieces into a loop over threads. The inner loop covers a stretch, which lies within a row
// and a warp. In it only `threadIdx.x` and the lane change, each by one, so LLVM can vectorise it.
// A stretch also ends at a thread that differs in a value which most have in common, such as the
// counter of a loop around a barrier.
//
//                           for (each stretch of the threads from begin to end)
//     piece;       =>         for (x = first_x, lane = first_lane; ...; ++x, ++lane)
//                               warp->pieces[lane] = piece;
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/simple/pieces.hpp"
#include "cpu_compiler/simple/simple.hpp"

namespace kp::cpu_compiler {
namespace {

/// Each value that is read once for a stretch costs a comparison of the whole warp's.
constexpr std::size_t most_common = 4;

Function* declare_loop(Function& source) {
  Builder builder(source.getContext());
  Type* word = builder.getInt32Ty();
  auto* type =
      FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(), word, word, word}, false);
  Function* loop = Function::Create(type, GlobalValue::InternalLinkage, source.getName() + ".loop",
                                    source.getParent());

  loop->setDoesNotThrow();
  loop->addFnAttr(thread_loop_attribute);
  loop->addDereferenceableParamAttr(0, sizeof(abi::Context));
  loop->addParamAttr(0, Attribute::getWithAlignment(loop->getContext(), Align::Of<abi::Context>()));
  return loop;
}

/// Whether the callee, or the executor, may read `Context::thread_index`.
bool may_ask_for_thread(const Instruction& instruction) {
  return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) &&
         instruction.mayReadOrWriteMemory();
}

bool ties_threads(const Instruction& instruction) {
  return isa<AllocaInst>(instruction) || instruction.isAtomic() || instruction.isVolatile() ||
         may_ask_for_thread(instruction);
}

class ThreadLoop {
 public:
  ThreadLoop(const Pieces& pieces, const LoopPlan& plan)
      : pieces_(pieces),
        plan_(plan),
        function_(*declare_loop(*pieces.function)),
        builder_(new_block()),
        word_(builder_.getInt32Ty()) {}

  Function* build() {
    BasicBlock* entry = builder_.GetInsertBlock();
    BasicBlock* stretch = new_block();
    builder_.CreateBr(stretch);

    builder_.SetInsertPoint(stretch);
    PHINode* first = builder_.CreatePHI(word_, 2);
    Value* length = start_stretch(first);
    loop_over_stretch(length);

    Value* following = builder_.CreateNUWAdd(first, length);
    first->addIncoming(function_.getArg(1), entry);
    first->addIncoming(following, builder_.GetInsertBlock());
    BasicBlock* done = new_block();
    builder_.CreateCondBr(builder_.CreateICmpNE(following, function_.getArg(2)), stretch, done);
    Builder(done).CreateRetVoid();

    // Without stops, a thread is done with its local variables before the next one starts.
    for (AllocaInst* local : all<AllocaInst>(function_)) {
      local->moveBefore(entry->getTerminator());
    }
    if (none_of(instructions(function_), ties_threads)) {
      function_.addFnAttr(independent_threads_attribute);
    }
    if (const DISubprogram* scope = pieces_.function->getSubprogram()) {
      keep_lines(function_, *scope);
    }
    return &function_;
  }

 private:
  BasicBlock* new_block() { return BasicBlock::Create(function_.getContext(), "", &function_); }

  Value* wide(Value* value) { return builder_.CreateZExt(value, builder_.getInt64Ty()); }

  Value* shorter(Value* first, Value* second) {
    return builder_.CreateBinaryIntrinsic(Intrinsic::umin, first, second);
  }

  /// Finds where the thread with the linear index `first` is. Returns the length of its stretch.
  Value* start_stretch(Value* first) {
    Value* warp_number = wide(builder_.CreateUDiv(first, builder_.getInt32(abi::warp_size)));
    first_lane_ = builder_.CreateAnd(first, abi::warp_size - 1);

    Type* pointer = builder_.getPtrTy();
    Value* table = load_context(builder_, pointer, offsetof(abi::Context, lane_indices));
    Type* axes = ArrayType::get(ArrayType::get(word_, abi::warp_size), position_.size());
    MDNode* range = MDBuilder(function_.getContext())
                        .createRange(APInt(32, 0), APInt(32, abi::max_block_threads));
    for (const auto [axis, index] : enumerate(position_)) {
      Value* address = builder_.CreateInBoundsGEP(
          axes, table, {warp_number, builder_.getInt64(axis), wide(first_lane_)});
      LoadInst* load = invariant(builder_.CreateLoad(word_, address));
      load->setMetadata(LLVMContext::MD_range, range);
      index = load;
    }

    Value* row = load_context(builder_, word_, offsetof(abi::Context, block_size));
    Value* length = shorter(builder_.CreateNUWSub(function_.getArg(2), first),
                            builder_.CreateNUWSub(row, position_[0]));
    if (!pieces_.has_stops()) {
      return length;
    }

    Value* scratch = load_context(builder_, pointer, offsetof(abi::Context, scratch));
    warp_ = builder_.CreateInBoundsGEP(ArrayType::get(builder_.getInt8Ty(), pieces_.warp_bytes),
                                       scratch, warp_number);
    length = shorter(length, builder_.CreateNUWSub(builder_.getInt32(abi::warp_size), first_lane_));

    if (plan_.entered.size() == 1) {
      const ArrayRef<Fetch> fetches = plan_.entered.front()->probably_common;
      for (const Fetch& fetch : fetches.take_front(most_common)) {
        length = shorter(length, read_once(fetch));
      }
    }
    return length;
  }

  /// Reads the first lane's value for the whole stretch. Returns how many lanes in a row have it.
  Value* read_once(const Fetch& fetch) {
    Type* type = fetch.load->getType();
    Value* own = lane_element(builder_, warp_, wide(first_lane_), fetch.slot, type);
    Value* value = common_values_[fetch.load] = builder_.CreateLoad(type, own);

    Value* array = lane_element(builder_, warp_, builder_.getInt64(0), fetch.slot, type);
    Value* all = builder_.CreateAlignedLoad(FixedVectorType::get(type, abi::warp_size), array,
                                            fetch.load->getAlign());
    Value* differ = builder_.CreateICmpNE(all, builder_.CreateVectorSplat(abi::warp_size, value));
    Value* ahead = builder_.CreateLShr(builder_.CreateBitCast(differ, word_), first_lane_);
    return builder_.CreateBinaryIntrinsic(Intrinsic::cttz, ahead, builder_.getFalse());
  }

  void loop_over_stretch(Value* length) {
    Value* first_lane = wide(first_lane_);
    Value* end = builder_.CreateNUWAdd(first_lane, wide(length));
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* header = new_block();
    builder_.CreateBr(header);

    builder_.SetInsertPoint(header);
    lane_ = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    PHINode* x = builder_.CreatePHI(word_, 2);
    lane_->addIncoming(first_lane, before);
    x->addIncoming(std::exchange(position_[0], x), before);
    run_thread();

    const auto step = [&](PHINode* variable) {
      Value* one = ConstantInt::get(variable->getType(), 1);
      Value* next = builder_.CreateAdd(variable, one, "", /*HasNUW=*/true, /*HasNSW=*/true);
      variable->addIncoming(next, builder_.GetInsertBlock());
      return next;
    };
    step(x);
    BasicBlock* after = new_block();
    builder_.CreateCondBr(builder_.CreateICmpNE(step(lane_), end), header, after);
    builder_.SetInsertPoint(after);
  }

  void run_thread() {
    const std::vector<BasicBlock*> blocks = copy_blocks();
    if (any_of(blocks, [](BasicBlock* block) { return any_of(*block, may_ask_for_thread); })) {
      for (const auto [axis, index] : enumerate(position_)) {
        const std::size_t offset = offsetof(abi::Context, thread_index) + axis * sizeof(unsigned);
        builder_.CreateStore(index, context_address(builder_, offset));
      }
    }
    enter_piece(blocks.front());

    builder_.SetInsertPoint(new_block());
    PHINode* next = builder_.CreatePHI(word_, 0);
    for (BasicBlock* block : blocks) {
      for (Instruction& instruction : make_early_inc_range(*block)) {
        connect(instruction, *next);
      }
    }

    if (pieces_.has_stops()) {
      Type* number = builder_.getIntNTy(8 * sizeof(dispatcher::PieceNumber));
      builder_.CreateStore(
          builder_.CreateTrunc(next, number),
          lane_element(builder_, warp_, lane_, offsetof(dispatcher::Warp, pieces), number));
    }
    if (next->getNumIncomingValues() == 0) {
      replace(next, PoisonValue::get(word_));
    }
  }

  std::vector<BasicBlock*> copy_blocks() {
    const Function& source = *pieces_.function;
    copies_[source.getArg(0)] = function_.getArg(0);
    copies_[source.getArg(1)] = warp_;
    copies_[source.getArg(2)] = lane_;

    std::vector<BasicBlock*> blocks;
    for (const Piece* piece : concat<const Piece* const>(plan_.entered, plan_.followed)) {
      for (BasicBlock* block : piece->blocks) {
        copies_[block] = blocks.emplace_back(CloneBasicBlock(block, copies_, "", &function_));
      }
    }
    for (BasicBlock* block : blocks) {
      for (Instruction& instruction : *block) {
        RemapInstruction(&instruction, copies_, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      }
    }
    for (const auto& [load, value] : common_values_) {
      replace(cast<Instruction>(copies_[load]), value);
    }
    return blocks;
  }

  void enter_piece(BasicBlock* first) {
    if (plan_.entered.size() == 1) {
      builder_.CreateBr(first);
      return;
    }

    SwitchInst* choice = builder_.CreateSwitch(function_.getArg(3), first);
    for (const Piece* piece : drop_begin(plan_.entered)) {
      choice->addCase(builder_.getInt32(piece->number),
                      cast<BasicBlock>(copies_[piece->blocks.front()]));
    }
  }

  /// The piece for which a branch to `target` leaves the loop, or `dispatcher::no_piece`.
  unsigned piece_outside(const BasicBlock* target) const {
    // A thread that comes back must leave: what was read for the stretch holds only once.
    const Piece& first = *plan_.entered.front();
    if (plan_.entered.size() == 1 && target == copies_.lookup(first.blocks.front())) {
      return first.number;
    }
    return pieces_.numbers.lookup(target);
  }

  /// Gives a copied instruction the loop's variables, and leads the ways out of a piece to `next`.
  void connect(Instruction& instruction, PHINode& next) {
    Builder builder(&instruction);
    if (primitive_of(&instruction) == Primitive::thread_index) {
      replace(&instruction, position_[axis_of(&instruction)]);
    } else if (primitive_of(&instruction) == Primitive::lane) {
      replace(&instruction,
              builder.CreateAnd(builder.CreateTrunc(lane_, word_), abi::warp_size - 1));
    } else if (auto* exit = dyn_cast<ReturnInst>(&instruction)) {
      next.addIncoming(exit->getReturnValue(), exit->getParent());
      replace(exit, builder.CreateBr(next.getParent()));
    } else if (instruction.isTerminator()) {
      for (const unsigned side : seq(instruction.getNumSuccessors())) {
        if (const unsigned number = piece_outside(instruction.getSuccessor(side))) {
          BasicBlock* edge = new_block();
          Builder(edge).CreateBr(next.getParent());
          next.addIncoming(builder.getInt32(number), edge);
          instruction.setSuccessor(side, edge);
        }
      }
    }
  }

  const Pieces& pieces_;
  const LoopPlan& plan_;
  Function& function_;
  Builder builder_;
  Type* word_;
  ValueToValueMapTy copies_;
  MapVector<const Value*, Value*> common_values_;

  std::array<Value*, 3> position_ = {};
  Value* first_lane_ = nullptr;
  Value* warp_ = nullptr;
  PHINode* lane_ = nullptr;  ///< Without stops, it goes on counting past the end of a warp.
};

}  // namespace

Function* build_thread_loop(const Pieces& pieces, const LoopPlan& plan) {
  return ThreadLoop(pieces, plan).build();
}

}  // namespace kp::cpu_compiler
