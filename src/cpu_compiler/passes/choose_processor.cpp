// Moves the module to the processor that it is built for. Up to here every module is optimised as
// for x86-64: LLVM's costs decide what is unrolled and hoisted, and that decides which products are
// fused. With costs of its own, another processor would round differently.
//
//     target triple = "x86_64-..."      =>      target triple = "aarch64-..."
//
// Assumes: no function has an intrinsic of a processor yet. Both lay out every type alike.
// Guarantees: each function is tuned for the processor's usual instruction set.
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {

void choose_processor(Lowering& lowering) {
  const Processor& processor = lowering.processor();
  aim_at(lowering.module, processor);
  for (Function* function : definitions(lowering.module)) {
    set_instruction_set(*function, processor.usual_set().id);
  }
}

}  // namespace kp::cpu_compiler
