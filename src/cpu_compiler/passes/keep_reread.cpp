// Keeps what an inner loop reads anew in each round of the outer one, where reading it is slow: a
// thread's own row takes a gather, and the lines of a column evict each other from the cache.
//
//     for (c = 0; c < k; ++c)            for (c = 0; c < k; ++c)
//       for (j = 0; j < n; ++j)    =>      if (is_kept)
//         use(x[t * n + j], c);              for (j = 0; j < n; ++j) use(copy[j], c);
//                                          else
//                                            the loop itself, which fills the copy if that has room
//
// The copy is a local array, which place_locals.cpp interleaves, so reading it is one vector load.
//
// Assumes: normalised control flow, and local variables that are still `alloca`s.
// Guarantees: the outer loop has no effect but on local variables, so only a race could change what
// was copied. Control flow is normalised.
#include "cpu_compiler/analysis/pace.hpp"
#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/passes/passes.hpp"
#include "cpu_compiler/simd/guess.hpp"

namespace kp::cpu_compiler {
namespace {

/// For all of a thread's copies. Those of 32 lanes fill half of a first-level cache.
constexpr unsigned room_for_copies = 512;
constexpr unsigned max_copies = 4;
constexpr unsigned max_repeat_depth = 12;

struct Rereads {
  const Loop* inner = nullptr;
  std::vector<LoadInst*> loads;
};

bool is_number(const Type* type) {
  return type->isIntOrPtrTy() || type->isFloatingPointTy();
}

bool is_local(const Value* address) {
  return points_only_to(address, IsaPred<AllocaInst>);
}

/// A pointer that was itself read from memory might lead to a local variable.
bool is_global(const Value* address) {
  return points_only_to(address, [](const Value* object) {
    return reads_launch(object) || isa<GlobalVariable>(object);
  });
}

bool only_writes_locals(const Loop& loop) {
  const auto is_harmless = [](const Instruction& instruction) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    return store != nullptr ? is_local(store->getPointerOperand())
                            : !instruction.mayHaveSideEffects();
  };
  return all_of(loop.blocks(),
                [&](const BasicBlock* block) { return all_of(*block, is_harmless); });
}

/// Whether `value` is the same in round `j` of `inner`, whichever round the outer loop is in.
bool repeats(const Value* value, const Loop& inner, unsigned depth = 0) {
  const Loop& outer = *inner.getParentLoop();
  if (outer.isLoopInvariant(value)) {
    return true;
  }
  if (const auto* variable = dyn_cast<PHINode>(value)) {
    const Value* step =
        variable->getParent() == inner.getHeader() ? increment_of(*variable, inner) : nullptr;
    return step != nullptr && outer.isLoopInvariant(step) &&
           outer.isLoopInvariant(variable->getIncomingValueForBlock(inner.getLoopPreheader()));
  }

  const auto& operation = *cast<Instruction>(value);
  return depth < max_repeat_depth && is_index_arithmetic(operation) &&
         all_of(
             operation.operand_values(),
             [&](const Value* operand) { return repeats(operand, inner, depth + 1); });
}

bool is_slow_to_read(const LoadInst& load, const Loop& inner, const Shapes& usual) {
  const Value* address = load.getPointerOperand();
  if (!is_global(address) || usual.is_uniform(address) || inner.isLoopInvariant(address)) {
    return false;
  }
  const std::int64_t size = load.getDataLayout().getTypeStoreSize(load.getType());
  return usual.stride(address) != size || takes_long_strides(address, inner);
}

/// Whether `inner` takes the same rounds each time, and lanes are likely to come to it together.
/// Otherwise they would fill their copies at different times, and run both loops.
bool is_repeated_alike(const Loop& inner, const Flow& flow, const Shapes& usual) {
  const BasicBlock* latch = inner.getLoopLatch();
  const auto comes_before = [&](const BasicBlock* branch) {
    return inner.getParentLoop()->contains(branch) &&
           flow.position(branch) < flow.position(inner.getHeader());
  };
  return inner.getExitingBlock() == latch &&
         repeats(latch->getTerminator()->getOperand(0), inner) &&
         none_of(usual.divergent_branches(), comes_before);
}

/// The slow loads that each round makes.
std::vector<LoadInst*> loads_to_keep(const Loop& inner, const Flow& flow, const Shapes& usual) {
  std::vector<LoadInst*> loads;
  for (BasicBlock* block : inner.blocks()) {
    if (!flow.dominators.dominates(block, inner.getLoopLatch())) {
      continue;
    }
    for (Instruction& instruction : *block) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      if (load != nullptr && is_number(load->getType()) &&
          repeats(load->getPointerOperand(), inner) && is_slow_to_read(*load, inner, usual)) {
        loads.push_back(load);
      }
    }
  }
  return loads;
}

/// Those of the first loop that has some, and few enough.
std::optional<Rereads> find_rereads(const Flow& flow) {
  const Shapes usual(flow, GroupModel::usual_group());
  for (const Loop* inner : flow.loops.getLoopsInPreorder()) {
    if (!inner->isInnermost() || inner->isOutermost() ||
        !only_writes_locals(*inner->getParentLoop()) || !is_repeated_alike(*inner, flow, usual)) {
      continue;
    }
    std::vector<LoadInst*> loads = loads_to_keep(*inner, flow, usual);
    if (!loads.empty() && loads.size() <= max_copies) {
      return Rereads{inner, std::move(loads)};
    }
  }
  return std::nullopt;
}

/// Gives the loop a variable that numbers its rounds from 0.
PHINode* count_rounds(const Loop& loop) {
  Builder builder(&loop.getHeader()->front());
  PHINode* round = builder.CreatePHI(builder.getInt64Ty(), 2);
  builder.SetInsertPoint(loop.getLoopLatch()->getTerminator());
  round->addIncoming(builder.getInt64(0), loop.getLoopPreheader());
  round->addIncoming(builder.CreateNUWAdd(round, builder.getInt64(1)), loop.getLoopLatch());
  return round;
}

/// Loop versioning: a twin of the loop runs in its place if the variable `choice` is true.
void add_twin(const Loop& loop, AllocaInst* choice, ValueToValueMapTy& twins) {
  BasicBlock* latch = loop.getLoopLatch();
  SmallVector<BasicBlock*> blocks;
  for (BasicBlock* block : loop.blocks()) {
    blocks.push_back(CloneBasicBlock(block, twins, "", block->getParent()));
    twins[block] = blocks.back();
  }
  remapInstructionsInBlocks(blocks, twins);

  for (PHINode& result : loop.getExitBlock()->phis()) {
    Value* value = result.getIncomingValueForBlock(latch);
    result.addIncoming(loop.isLoopInvariant(value) ? value : &*twins[value],
                       cast<BasicBlock>(twins[latch]));
  }

  Instruction* entry = loop.getLoopPreheader()->getTerminator();
  Builder builder(entry);
  replace(entry, builder.CreateCondBr(builder.CreateLoad(builder.getInt1Ty(), choice),
                                      blocks.front(), loop.getHeader()));
}

/// In elements.
unsigned length_of_copies(ArrayRef<LoadInst*> loads) {
  unsigned round_bytes = 0;
  for (const LoadInst* load : loads) {
    round_bytes += load->getDataLayout().getTypeAllocSize(load->getType());
  }
  return room_for_copies / round_bytes;
}

void read_from_copies(const Rereads& rereads) {
  const Loop& inner = *rereads.inner;
  const unsigned length = length_of_copies(rereads.loads);
  Builder locals(&inner.getHeader()->getParent()->front().front());
  AllocaInst* is_kept = locals.CreateAlloca(locals.getInt1Ty());
  AllocaInst* room = locals.CreateAlloca(locals.getInt64Ty());

  // Only the first run of the loop has room, so one that is too long does not try again.
  Builder builder(inner.getParentLoop()->getLoopPreheader()->getTerminator());
  builder.CreateStore(builder.getFalse(), is_kept);
  builder.CreateStore(builder.getInt64(length), room);
  builder.SetInsertPoint(inner.getExitBlock()->getFirstInsertionPt());
  builder.CreateStore(builder.getInt64(0), room);

  PHINode* round = count_rounds(inner);
  ValueToValueMapTy twins;
  add_twin(inner, is_kept, twins);

  // The copies are whole if the last round had room.
  builder.SetInsertPoint(inner.getLoopLatch()->getTerminator());
  Value* has_room = builder.CreateICmpULT(round, builder.CreateLoad(builder.getInt64Ty(), room));
  builder.CreateStore(has_room, is_kept);
  Instruction* filling =
      SplitBlockAndInsertIfThen(has_room, builder.GetInsertPoint(), /*Unreachable=*/false);

  for (LoadInst* load : rereads.loads) {
    Type* type = load->getType();
    AllocaInst* copy = locals.CreateAlloca(ArrayType::get(type, length));
    builder.SetInsertPoint(filling);
    builder.CreateStore(load, builder.CreateGEP(type, copy, round));

    auto* twin = cast<Instruction>(twins[load]);
    builder.SetInsertPoint(twin);
    replace(twin, builder.CreateLoad(type, builder.CreateGEP(type, copy, &*twins[round])));
  }
}

}  // namespace

void keep_reread(SimdDraft& draft) {
  // With barriers, each of a block's groups would have a copy, and they would not fit the cache.
  Function& function = *draft.function;
  if (draft.options.races || draft.options.checked ||
      any_of(make_pointer_range(instructions(function)), is_barrier)) {
    return;
  }

  const Flow flow(function);
  if (all_of(flow.loops, std::mem_fn(&Loop::isInnermost))) {
    return;
  }
  if (const std::optional<Rereads> rereads = find_rereads(flow)) {
    read_from_copies(*rereads);
    run_passes(function, "mem2reg,adce");
    normalize_control_flow(function);
  }
}

}  // namespace kp::cpu_compiler
