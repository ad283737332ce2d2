// LLVM's own passes, and the machine that they and the code generator aim at.
#pragma once

#include <memory>

#include "cpu_compiler/processors/processor.hpp"

namespace llvm {
class TargetMachine;
}

namespace kp::cpu_compiler {

std::unique_ptr<TargetMachine> make_target_machine(const Processor& processor);
/// The one that the passes share.
TargetMachine& target_machine(const Processor& processor);
/// Sets the module's triple and its layout of data.
void aim_at(Module& module, const Processor& processor);

/// Runs a pipeline, written as for `opt -passes`.
void run_passes(Function& function, StringRef pipeline);
void run_passes(Module& module, StringRef pipeline);

/// Makes control flow reducible and free of switches, with loops in simplified and closed form.
void normalize_control_flow(Function& function);

}  // namespace kp::cpu_compiler
