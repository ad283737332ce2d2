// Cleans up after widening, which keeps masks in variables and repeats itself freely. Serialized
// loops are inlined again, LLVM's passes promote the variables and hoist loop invariants, and the
// address of each gather and scatter is sunk back to it.
//
//     store i32 %mask, ptr %variable
//     %m = load i32, ptr %variable      =>      uses of %m take %mask
//
// Assumes: the entry point of a SIMD variant, with its primitives lowered.
// Guarantees: SSA form, with what is the same for all groups computed outside their loop; and each
// gather and scatter in one block with its address, where the code generator can see that it is a
// base and 32-bit indices. For AVX-512, logic on vectors of booleans takes no visible mask.
#include <llvm/IR/InlineAsm.h>

#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr StringLiteral tidy_simd_pipeline =
    "sroa<preserve-cfg>,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,jump-threading,"
    "loop-mssa(licm),early-cse<memssa>,instcombine<no-verify-fixpoint>,adce,simplifycfg";

void inline_serial_loops(Function& entry) {
  for (CallInst* call : all<CallInst>(entry)) {
    if (call->hasFnAttr(Attribute::AlwaysInline)) {
      InlineFunctionInfo information;
      InlineFunction(*call, information);
    }
  }
}

void hoist_to(Instruction* place, Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction != nullptr && instruction->getParent() != place->getParent()) {
    for_each(instruction->operand_values(), [&](Value* operand) { hoist_to(place, operand); });
    instruction->moveBefore(place);
  }
}

/// LLVM forgets that a load is invariant once it has moved it, and so takes it out of only one
/// loop.
void hoist_reads_of_launch(Function& entry) {
  for (LoadInst* load : all<LoadInst>(entry)) {
    if (reads_launch(load)) {
      hoist_to(entry.front().getTerminator(), load);
    }
  }
}

void pull_address_down(Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  auto* step = dyn_cast<Instruction>(use.get());
  if (step == nullptr || !step->getType()->isVectorTy() ||
      !isa<GetElementPtrInst, SExtInst, ZExtInst>(step)) {
    return;
  }
  Instruction* copy = Builder(user).Insert(step->clone());
  use = copy;
  for_each(copy->operands(), pull_address_down);
  RecursivelyDeleteTriviallyDeadInstructions(step);
}

void pull_addresses_down(Function& entry) {
  for (IntrinsicInst* call : all<IntrinsicInst>(entry)) {
    if (call->getIntrinsicID() == Intrinsic::masked_gather) {
      pull_address_down(call->getArgOperandUse(0));
    } else if (call->getIntrinsicID() == Intrinsic::masked_scatter) {
      pull_address_down(call->getArgOperandUse(1));
    }
  }
}

/// LLVM 19's code generator moves logic from integers to vectors of booleans and back, and may
/// never stop (llvm-project 123333). An empty assembly statement hides that a mask was an integer.
void hide_masks_from_logic(Function& entry) {
  for (Instruction& logic : instructions(entry)) {
    Type* type = logic.getType();
    if (!type->isVectorTy() || !type->isIntOrIntVectorTy(1) ||
        !isa<BinaryOperator, SelectInst>(logic)) {
      continue;
    }

    for (Use& operand : logic.operands()) {
      if (const auto* mask = dyn_cast<BitCastInst>(operand.get())) {
        Builder builder(&logic);
        auto* hide = InlineAsm::get(FunctionType::get(type, {type}, false), "", "=k,0", false);
        operand = builder.CreateCall(hide, builder.CreateBitCast(mask->getOperand(0), type));
      }
    }
  }
}

}  // namespace

void tidy_simd(Lowering& lowering) {
  for (Function* entry : lowering.simd_entries()) {
    inline_serial_loops(*entry);
    hoist_reads_of_launch(*entry);
    run_passes(*entry, tidy_simd_pipeline);
    pull_addresses_down(*entry);
  }
  for (const KernelCode& kernel : lowering.kernels) {
    for (const Variant& variant : kernel.variants) {
      if (variant.instruction_set == abi::InstructionSet::avx512) {
        hide_masks_from_logic(*variant.entry);
        for_each(make_pointee_range(variant.parts), hide_masks_from_logic);
      }
    }
  }
  run_passes(lowering.module, "globaldce");
}

}  // namespace kp::cpu_compiler
