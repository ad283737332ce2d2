// Function multiversioning: gives the functions that were not inlined a copy for the usual
// instruction set. With AVX2, a fused multiply-add is an instruction and not a library call.
//
//     @k.avx2x32 calls @walk      =>      @k.avx2x32 calls @walk.1, which is built for AVX2
//     @k         calls @walk              @k         calls @walk, which is built for the baseline
//
// Assumes: every variant has been made.
// Guarantees: each function has its instruction set. Variants above the baseline call the copies,
// except of cold functions and through pointers.
#include "cpu_compiler/passes/passes.hpp"
#include "cpu_compiler/simple/simple.hpp"

namespace kp::cpu_compiler {

void twin_callees(Lowering& lowering) {
  for (Function* function : definitions(lowering.module)) {
    set_instruction_set(*function, abi::InstructionSet::baseline);
  }

  std::vector<Function*> callers;
  for (const KernelCode& kernel : lowering.kernels) {
    for (const Variant& variant : kernel.variants) {
      set_instruction_set(*variant.entry, variant.instruction_set);
      if (variant.instruction_set != abi::InstructionSet::baseline) {
        callers.push_back(variant.entry);
      }
      for (Function* part : variant.parts) {
        set_instruction_set(*callers.emplace_back(part), variant.instruction_set);
      }
    }
  }

  const abi::InstructionSet usual = lowering.processor().usual_set().id;
  const SetVector<Function*> simd_entries = lowering.simd_entries();
  DenseMap<Function*, Function*> twins;
  while (!callers.empty()) {
    Function* caller = callers.back();
    callers.pop_back();
    for (CallInst* call : all<CallInst>(*caller)) {
      Function* callee = call->getCalledFunction();
      if (callee == nullptr || callee->isDeclaration() || callee->hasFnAttribute(Attribute::Cold) ||
          simd_entries.contains(callee)) {
        continue;
      }

      // A loop over threads belongs to one variant already.
      if (callee->hasFnAttribute(thread_loop_attribute)) {
        set_instruction_set(*callers.emplace_back(callee), usual);
        continue;
      }

      Function*& twin = twins[callee];
      if (twin == nullptr) {
        ValueToValueMapTy copies;
        twin = callers.emplace_back(CloneFunction(callee, copies));
        set_instruction_set(*twin, usual);
      }
      call->setCalledFunction(twin);
    }
  }
}

}  // namespace kp::cpu_compiler
