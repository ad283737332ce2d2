// Appends the variants of the simple form. Each is the code of one thread, until
// `loop_over_threads`.
//
//     @k, with SIMD variants      =>      those, then @k for any processor
//     @k, with none               =>      a copy of @k for AVX2 or NEON, then @k
//
// Assumes: the SIMD variants, if any, have been made.
// Guarantees: the last variant fits every launch and every processor.
#include <llvm/Analysis/CFG.h>

#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/simple/simple.hpp"

namespace kp::cpu_compiler {

std::vector<Instruction*> accesses_that_give_way(Function& function) {
  const bool has_waits = any_of(instructions(function), [](const Instruction& instruction) {
    return primitive_of(&instruction) == Primitive::wait;
  });

  // In a kernel with locks, giving way at global accesses would only make the others spin.
  std::vector<Instruction*> accesses = all(function);
  erase_if(accesses, [&](const Instruction* access) {
    return !access->isVolatile() || (has_waits && !access->hasMetadata(private_tag));
  });
  return accesses;
}

bool has_fma(Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& call) {
    return PatternMatch::match(&call, PatternMatch::m_Intrinsic<Intrinsic::fma>());
  });
}

bool needs_scalar_fma(Function& kernel) {
  const auto involves_others = [](const Instruction& instruction) {
    return suspends_thread(&instruction) || instruction.isVolatile() ||
           primitive_of(&instruction) == Primitive::lane;
  };
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> loops;
  FindFunctionBackedges(kernel, loops);
  return !loops.empty() && has_fma(kernel) && none_of(instructions(kernel), involves_others);
}

void add_simple_variants(KernelCode& kernel) {
  const auto gives_way = [](Instruction* instruction) {
    return suspends_thread(instruction) || instruction->isVolatile();
  };
  const bool suspends = find_reachable(*kernel.function, gives_way) != nullptr;

  if (kernel.variants.empty() || needs_scalar_fma(*kernel.function)) {
    ValueToValueMapTy copies;
    kernel.variants.push_back({.instruction_set = processor_of(*kernel.function).usual_set().id,
                               .entry = CloneFunction(kernel.function, copies),
                               .suspends = suspends});
  }
  kernel.variants.push_back({.entry = kernel.function, .suspends = suspends});
}

}  // namespace kp::cpu_compiler
