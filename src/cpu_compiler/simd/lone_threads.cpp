// Runs a region for one thread after another, as scalar code. That suits a region in which each
// thread fills the vector registers on its own: see regions/pack_tiles.cpp.
//
//     sums += a * b;      =>      for each active lane: sums[lane] += a[lane] * b[lane];
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/simd/linearize.hpp"

namespace kp::cpu_compiler {
namespace {

/// In instructions, most of which are the same for all threads and leave the loop.
constexpr unsigned max_unrolled_size = 100;

void widen_at_once(Lanes& lanes, Instruction& index, Value* answer) {
  for (User* user : index.users()) {
    if (isa<ZExtInst>(user) && user->getType()->isIntegerTy(64)) {
      user->replaceAllUsesWith(lanes.widen_index(answer));
    }
  }
}

}  // namespace

void run_lone_threads(Function& region, Values& values, Group& group, Value* mask,
                      function_ref<void(ConstantInt*, Value*)> leave) {
  Lanes& lanes = values.lanes;
  Function* entry = lanes.GetInsertBlock()->getParent();
  const auto run_thread = [&](Value* lane, ArrayRef<Value*>) -> Value* {
    ValueToValueMapTy copies;
    for (Argument& parameter : region.args()) {
      copies[&parameter] = values.scalar(&parameter);
    }
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock& block : region) {
      blocks.push_back(CloneBasicBlock(&block, copies, "", entry));
      copies[&block] = blocks.back();
    }
    remapInstructionsInBlocks(blocks, copies);

    const DebugLoc location = lanes.getCurrentDebugLocation();
    BasicBlock* done = lanes.new_block();
    lanes.CreateBr(blocks.front());
    for (BasicBlock* block : blocks) {
      for (Instruction* instruction : to_vector(make_pointer_range(*block))) {
        instruction->setDebugLoc(location);
        for (const unsigned kind :
             {LLVMContext::MD_loop, LLVMContext::MD_alias_scope, LLVMContext::MD_noalias}) {
          instruction->setMetadata(kind, nullptr);
        }
        instruction->dropDbgRecords();
        lanes.SetInsertPoint(instruction);

        const auto* call = dyn_cast<CallInst>(instruction);
        if (Value* answer = call == nullptr ? nullptr : group.answer_for_lane(*call, lane)) {
          if (is_contained({Primitive::thread_index, Primitive::run_start}, primitive_of(call))) {
            widen_at_once(lanes, *instruction, answer);
          }
          replace(instruction, answer);
        } else if (primitive_of(instruction) == Primitive::prefetch) {
          instruction->eraseFromParent();
        } else if (isa<ReturnInst>(instruction)) {
          leave(cast<ConstantInt>(instruction->getOperand(0)),
                lanes.CreateShl(lanes.getInt32(1), lane));
          replace(instruction, lanes.CreateBr(done));
        }
      }
    }

    lanes.SetInsertPoint(done);
    return nullptr;
  };

  if (region.getInstructionCount() <= max_unrolled_size) {
    lanes.each_lane_unrolled(mask, {}, run_thread);
  } else {
    lanes.each_lane(mask, {}, run_thread);
  }
}

}  // namespace kp::cpu_compiler
