// x86-64: the baseline, and its levels v3 and v4.
#include <llvm-c/Target.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "cpu_compiler/processors/processor.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr StringLiteral x86_vector_tuning = "+fast-gather,+fast-variable-perlane-shuffle";

constexpr auto x86_sets = std::to_array<InstructionSetTraits>({
    {.id = abi::InstructionSet::baseline,
     .name = "baseline",
     .cpu = "x86-64",
     .tuning = "generic",
     .converts_halves = false},
    {.id = abi::InstructionSet::avx2,
     .name = "avx2",
     .cpu = "x86-64-v3",
     .tuning = "generic",
     .features = x86_vector_tuning,
     .preferred_vector_bits = "512",
     .register_bytes = 32,
     .has_masked_access = true},
    {.id = abi::InstructionSet::avx512,
     .name = "avx512",
     .cpu = "x86-64-v4",
     .tuning = "generic",
     .features = x86_vector_tuning,
     .preferred_vector_bits = "512",
     .register_bytes = 64,
     .has_masked_access = true,
     .has_mask_registers = true},
});

constexpr std::array x86_linker_arguments = {"-m", "elf_x86_64"};

constexpr unsigned char x86_dispatcher[] = {
#include "dispatcher_x86_64.inc"
};

void register_x86() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
}

Value* narrow_halves_on_x86(Builder& builder, Value* reals) {
  Value* to_nearest = builder.getInt32(0);
  return builder.CreateIntrinsic(Intrinsic::x86_vcvtps2ph_256, {}, {reals, to_nearest});
}

/// AVX-512's own instruction has other estimates than these two, which agree.
Value* estimate_rsqrt_on_x86(Builder& builder, Value* reals) {
  const bool is_short = cast<FixedVectorType>(reals->getType())->getNumElements() == 4;
  return builder.CreateIntrinsic(
      reals->getType(), is_short ? Intrinsic::x86_sse_rsqrt_ps : Intrinsic::x86_avx_rsqrt_ps_256,
      reals);
}

}  // namespace

const Processor& x86_64_processor() {
  static constexpr Processor processor = {.triple = "x86_64-unknown-linux-gnu",
                                          .register_with_llvm = register_x86,
                                          .linker_arguments = x86_linker_arguments,
                                          .dispatcher_object = x86_dispatcher,
                                          .instruction_sets = x86_sets,
                                          .has_total_store_order = true,
                                          .passes_over_signalling_nans = true,
                                          .narrow_halves = narrow_halves_on_x86,
                                          .narrowed_at_once = 8,
                                          .estimate_rsqrt = estimate_rsqrt_on_x86};
  return processor;
}

}  // namespace kp::cpu_compiler
