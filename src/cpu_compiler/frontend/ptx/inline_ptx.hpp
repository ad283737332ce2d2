// Replaces inline PTX, and Clang's `__nvvm_` built-ins, with ordinary IR.
#pragma once

#include <llvm/IR/Module.h>

namespace kp::cpu_compiler::ptx {

/// The result may call the built-in library. What cannot be lowered becomes a call of
/// `__kp_refuse`, so it is an error only if a kernel can reach it.
void lower_inline_ptx(llvm::Module& module);

}  // namespace kp::cpu_compiler::ptx
