// NVVM's intrinsics, as the PTX that they stand for.
#pragma once

#include <llvm/IR/Function.h>

#include <optional>
#include <string>

namespace kp::cpu_compiler::ptx {

/// The text of an `asm` whose operands are the intrinsic's result, if any, and then its arguments.
std::optional<std::string> ptx_for_intrinsic(const llvm::Function& intrinsic);

}  // namespace kp::cpu_compiler::ptx
