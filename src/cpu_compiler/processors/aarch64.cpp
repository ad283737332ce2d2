// 64-bit Arm. The code keeps to Armv8.0, in which every model has NEON, so the two sets differ only
// in what the passes make for them.
#include <llvm-c/Target.h>
#include <llvm/IR/IntrinsicsAArch64.h>

#include "cpu_compiler/processors/processor.hpp"

namespace kp::cpu_compiler {
namespace {

/// LLVM's generic tuning is for a small core that runs in order.
constexpr StringLiteral server_core = "neoverse-n1";

constexpr auto arm_sets = std::to_array<InstructionSetTraits>({
    {.id = abi::InstructionSet::baseline,
     .name = "baseline",
     .cpu = "generic",
     .tuning = server_core},
    {.id = abi::InstructionSet::neon, .name = "neon", .cpu = "generic", .tuning = server_core},
});

/// Some kernels of Linux have pages of 64 KiB, and early models need their erratum avoided.
constexpr std::array arm_linker_arguments = {"-m", "aarch64linux", "-z", "max-page-size=65536",
                                             "--fix-cortex-a53-843419"};

constexpr unsigned char arm_dispatcher[] = {
#include "dispatcher_aarch64.inc"
};

void register_arm() {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
}

Value* narrow_halves_on_arm(Builder& builder, Value* reals) {
  return builder.CreateIntrinsic(Intrinsic::aarch64_neon_vcvtfp2hf, {}, reals);
}

}  // namespace

const Processor& aarch64_processor() {
  static constexpr Processor processor = {.triple = "aarch64-unknown-linux-gnu",
                                          .register_with_llvm = register_arm,
                                          .linker_arguments = arm_linker_arguments,
                                          .dispatcher_object = arm_dispatcher,
                                          .instruction_sets = arm_sets,
                                          .has_total_store_order = false,
                                          .passes_over_signalling_nans = false,
                                          .narrow_halves = narrow_halves_on_arm,
                                          .narrowed_at_once = 4,
                                          .estimate_rsqrt = nullptr};
  return processor;
}

}  // namespace kp::cpu_compiler
