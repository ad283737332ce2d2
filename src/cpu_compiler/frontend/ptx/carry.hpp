// Gives PTX's carry flag a home.
#pragma once

#include <llvm/IR/Module.h>

namespace kp::cpu_compiler::ptx {

/// Replaces the global `carry_symbol` with a local variable in each function.
///
/// People wrap `add.cc` and `addc` in a function each, so the flag lives on across calls. Functions
/// that take the flag from their caller, or leave one to it, are inlined first.
void localise_carry(llvm::Module& module);

}  // namespace kp::cpu_compiler::ptx
