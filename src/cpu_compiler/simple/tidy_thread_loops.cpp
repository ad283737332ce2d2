// Lets LLVM optimise the simple form's loops over threads, and vectorise those that it can. Within
// a piece, threads that are free of races do not depend on each other, and the loop says so.
//
//     for (x = 0; x < n; ++x)               for (x = 0; x < n; x += 8)
//       y[x] = a * y[x];            =>        y[x : x + 8] = a * y[x : x + 8];
//
// Assumes: primitives are lowered, and each function has its instruction set.
// Guarantees: a kernel that has a SIMD variant, and any baseline, stay scalar and cost little to
// compile.
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/simple/simple.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr StringLiteral hoisting_pipeline = "loop-mssa(licm)";
constexpr StringLiteral scalar_pipeline =
    "simplifycfg,early-cse<memssa>,loop-mssa(licm),instcombine<no-verify-fixpoint>,loop(indvars)";
constexpr StringLiteral finishing_pipeline =
    "instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm)";

/// In instructions. LLVM's passes on loops take more than linear time.
constexpr unsigned longest_tidied_loop = 2000;

/// Null unless the loop over threads has no loop in it.
Loop* innermost_thread_loop(const LoopInfo& loops) {
  const SmallVector<Loop*, 4> nest = loops.getLoopsInPreorder();
  return nest.size() == 2 && nest[1]->getParentLoop() == nest[0] ? nest[1] : nullptr;
}

void mark_parallel(Loop& loop) {
  LLVMContext& llvm = loop.getHeader()->getContext();
  MDNode* group = MDNode::getDistinct(llvm, {});
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      if (isa<LoadInst, StoreInst>(instruction)) {
        instruction.setMetadata(LLVMContext::MD_access_group, group);
      }
    }
  }

  const auto property = [&](StringRef name, Metadata* value) {
    return MDNode::get(llvm, {MDString::get(llvm, name), value});
  };
  Metadata* one = ConstantAsMetadata::get(Builder(llvm).getInt32(1));
  MDNode* identity =
      MDNode::getDistinct(llvm, {nullptr, property("llvm.loop.parallel_accesses", group),
                                 property("llvm.loop.interleave.count", one)});
  identity->replaceOperandWith(0, identity);
  loop.setLoopID(identity);
}

/// AMD's processors take longer over a masked store than over its elements one by one, and most
/// masks are full or empty.
void avoid_masked_stores(Function& function) {
  for (IntrinsicInst* store : all<IntrinsicInst>(function)) {
    if (store->getIntrinsicID() != Intrinsic::masked_store) {
      continue;
    }
    Builder builder(store);
    Value* mask = store->getArgOperand(3);
    Value* is_full = builder.CreateAndReduce(mask);
    Instruction* if_full = nullptr;
    Instruction* otherwise = nullptr;
    SplitBlockAndInsertIfThenElse(is_full, store, &if_full, &otherwise);

    const Align alignment = cast<ConstantInt>(store->getArgOperand(2))->getAlignValue();
    Builder(if_full).CreateAlignedStore(store->getArgOperand(0), store->getArgOperand(1),
                                        alignment);
    Value* has_lanes = Builder(otherwise).CreateOrReduce(mask);
    store->moveBefore(SplitBlockAndInsertIfThen(has_lanes, otherwise, /*Unreachable=*/false));
  }
}

/// The code generator would make branches of some, which a search through data then mispredicts.
void keep_selects(Function& function) {
  for (SelectInst* select : all<SelectInst>(function)) {
    select->setMetadata(LLVMContext::MD_unpredictable, MDNode::get(function.getContext(), {}));
  }
}

void optimize_piece(Function& function) {
  // Without "fast-gather": scalar loads are as quick, and LLVM would not see the cost of the rest.
  function.removeFnAttr("target-features");
  run_passes(function, scalar_pipeline);

  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  Loop* loop = innermost_thread_loop(loops);
  if (loop == nullptr) {
    run_passes(function, "loop-unroll<O3>");
  } else if (function.hasFnAttribute(independent_threads_attribute)) {
    mark_parallel(*loop);
    run_passes(function, "loop-vectorize");
    avoid_masked_stores(function);
  }

  run_passes(function, finishing_pipeline);
  keep_selects(function);
}

void tidy_loops_of(const KernelCode& kernel, const Variant& variant) {
  const bool is_main = !kernel.simple_form_reason.empty() &&
                       variant.instruction_set != abi::InstructionSet::baseline;
  for (CallInst* call : all<CallInst>(*variant.entry)) {
    Function* loop = call->getCalledFunction();
    if (!loop->hasFnAttribute(thread_loop_attribute) ||
        loop->getInstructionCount() > longest_tidied_loop) {
      continue;
    }

    // In a loop for several pieces, each call would compute what any of them needs.
    const bool has_one_piece = loop->getArg(3)->use_empty();
    if (is_main && has_one_piece) {
      optimize_piece(*loop);
    } else if (has_one_piece) {
      run_passes(*loop, hoisting_pipeline);
    }
  }
}

}  // namespace

void tidy_thread_loops(Lowering& lowering) {
  for (const KernelCode& kernel : lowering.kernels) {
    for (const Variant& variant : kernel.variants) {
      if (variant.is_simple) {
        tidy_loops_of(kernel, variant);
      }
    }
  }
}

}  // namespace kp::cpu_compiler
