// LLVM's own passes, and the machine that they and the code generator aim at.
#pragma once

#include <memory>

#include "cpu_compiler/ir/llvm.hpp"

namespace llvm {
class TargetMachine;
}

namespace kp::cpu_compiler {

/// x86-64 Linux. Each function chooses its own instruction set.
std::unique_ptr<TargetMachine> make_target_machine();
/// The one that the passes share.
TargetMachine& target_machine();
void set_instruction_set(Function& function, abi::InstructionSet instruction_set);
bool is_for_baseline(const Function& function);

/// Runs a pipeline, written as for `opt -passes`.
void run_passes(Function& function, StringRef pipeline);
void run_passes(Module& module, StringRef pipeline);

/// Makes control flow reducible and free of switches, with loops in simplified and closed form.
void normalize_control_flow(Function& function);

}  // namespace kp::cpu_compiler
