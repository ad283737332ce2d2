// Fits the variants, which are planned in x86-64's terms, to the module's processor. NEON's 32
// registers hold as many values as AVX2's 16, so it takes the same widths.
//
//     AVX-512 with 32 lanes, AVX2 with 16      =>      NEON with 16
//
// Assumes: the widths are chosen, and the variants for AVX2 take every block that the others do.
// Guarantees: the processor has each variant's instruction set.
#include "cpu_compiler/regions/regions.hpp"

namespace kp::cpu_compiler {

void fit_variants(SimdDraft& draft) {
  const abi::InstructionSet usual = processor_of(*draft.kernel.function).usual_set().id;
  if (usual == abi::InstructionSet::avx2) {
    return;
  }

  erase_if(draft.variants, [](const Variant& variant) {
    return variant.instruction_set != abi::InstructionSet::avx2;
  });
  for (Variant& variant : draft.variants) {
    variant.instruction_set = usual;
  }
}

}  // namespace kp::cpu_compiler
