// Turns each guard that is left into its test, and a call for the thread that fails it.
//
//     guard(address, base, ...)      =>      if (address - first >= count) check_guarded(...);
//
// Assumes: every variant has been made, and the executor can tell which thread runs the guard.
// Guarantees: no guard is left.
#include "cpu_compiler/ir/guard.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {

void expand_guards(Function& function) {
  // Backwards, so that splitting a block moves an instruction only once.
  const std::vector<CallInst*> calls = all<CallInst>(function);
  for (CallInst* call : reverse(calls)) {
    if (primitive_of(call) != Primitive::guard) {
      continue;
    }

    const Guard guard(call);
    Builder builder(call);
    Value* passes = guard.window(builder, guard.base()).holds(builder, guard.address());
    MDNode* rarely = MDBuilder(function.getContext()).createUnlikelyBranchWeights();
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateNot(passes), call,
                                                     /*Unreachable=*/false, rarely));
    call_primitive(builder, Primitive::check_guarded, builder.getVoidTy(),
                   {guard.description(), guard.address(), guard.base()});
    call->eraseFromParent();
  }
}

}  // namespace kp::cpu_compiler
