#include "cpu_compiler/simd/variants.hpp"

#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/passes/passes.hpp"
#include "cpu_compiler/regions/regions.hpp"
#include "cpu_compiler/simd/block_loop.hpp"
#include "cpu_compiler/simple/simple.hpp"

namespace kp::cpu_compiler {
namespace {

using abi::InstructionSet;
using abi::Layout;

// In instructions, after inlining.
constexpr unsigned very_long_kernel = 2000;

bool has(Function& function, function_ref<bool(const Instruction*)> test) {
  return any_of(make_pointer_range(instructions(function)), test);
}

void check_options(const BackendOptions& options) {
  if (options.debug) {
    throw NeedsSimpleForm{"built for debugging"};
  }
  if (options.simple_form) {
    throw NeedsSimpleForm{"built with --cpu-form simple"};
  }
}

void check_calls_and_waits(Function& kernel) {
  const auto waits = [](Instruction* call) { return primitive_of(call) == Primitive::wait; };
  if (const Instruction* wait = find_reachable(kernel, waits)) {
    throw NeedsSimpleForm{source_line(*wait) + ": this loop may wait for another thread"};
  }

  const auto suspends_callee = [&](Instruction* instruction) {
    return instruction->getFunction() != &kernel && suspends_thread(instruction);
  };
  if (const Instruction* call = find_reachable(kernel, suspends_callee)) {
    throw NeedsSimpleForm{source_line(*call) +
                          ": threads synchronize or exit in a recursive or indirect call"};
  }
}

/// Variants in which a group is a warp.
std::vector<Variant> variants_of_warps(Function& kernel) {
  std::vector<Variant> variants = {{InstructionSet::avx512, Layout::whole_rows, abi::warp_size},
                                   {InstructionSet::avx2, Layout::whole_rows, abi::warp_size}};

  // A long kernel without rows is nearly always written for whole warps.
  if (has_rows(kernel) || kernel.getInstructionCount() < long_kernel) {
    variants.push_back({InstructionSet::avx2, Layout::packed, abi::warp_size});
  }
  return variants;
}

/// One lane in a group is slower than scalar code, unless that has to switch stacks or call the C
/// library to multiply and add.
unsigned shortest_worthwhile_row(Function& kernel) {
  const bool calls_library = has_fma(kernel) && !needs_scalar_fma(kernel);
  return calls_library || has(kernel, is_barrier) ? 1 : 2;
}

/// Best first. Each variant costs compile time, so a kernel gets only those that can matter to it.
std::vector<Variant> choose_variants(Function& kernel) {
  const auto reads_lane = [](const Value* value) { return primitive_of(value) == Primitive::lane; };
  if (has(kernel, relies_on_warp) || has(kernel, reads_lane)) {
    return variants_of_warps(kernel);
  }

  // A row that fits 8 lanes is left to the variant of that width.
  constexpr unsigned over_eight = 9;
  const unsigned shortest = shortest_worthwhile_row(kernel);
  const unsigned size = kernel.getInstructionCount();
  if (size >= very_long_kernel) {
    return {{InstructionSet::avx512, Layout::rows, 16, over_eight},
            {InstructionSet::avx2, Layout::rows, 8, shortest}};
  }
  if (has_rows(kernel)) {
    return {{InstructionSet::avx512, Layout::rows, 16, over_eight},
            {InstructionSet::avx2, Layout::rows, 16, over_eight},
            {InstructionSet::avx2, Layout::rows, 8, shortest}};
  }

  // Several registers to a value hide latency and share the scalar work, until registers run out.
  const unsigned width = size < long_kernel ? 32 : 16;
  return {{InstructionSet::avx512, Layout::rows, width, shortest},
          {InstructionSet::avx2, Layout::rows, width, shortest}};
}

/// A copy of the kernel with the signature of a region.
Function* copy_as_region(Function& kernel) {
  ValueToValueMapTy copies;
  Function* copy = CloneFunction(&kernel, copies);
  Builder builder(kernel.getContext());
  Type* word = builder.getInt32Ty();
  Function* region =
      retype(*copy, FunctionType::get(word, {builder.getPtrTy(), builder.getPtrTy(), word}, false));
  region->setAttributes(copy->getAttributes());
  copy->getArg(0)->replaceAllUsesWith(region->getArg(0));
  copy->eraseFromParent();

  // Region 0 is never a successor, so that number means that the thread has exited.
  for (ReturnInst* exit : all<ReturnInst>(*region)) {
    builder.SetInsertPoint(exit);
    replace(exit, builder.CreateRet(builder.getInt32(0)));
  }
  return region;
}

Function* declare_entry(const KernelCode& kernel, const Variant& variant, bool keep_lines) {
  const std::string name = kernel.name + "." + name_of(variant.instruction_set).str() + "x" +
                           std::to_string(variant.width);
  Function* entry =
      Function::Create(kernel.function->getFunctionType(), GlobalValue::ExternalLinkage, name,
                       kernel.function->getParent());

  entry->setDoesNotThrow();
  entry->addDereferenceableParamAttr(0, sizeof(abi::Context));
  entry->addParamAttr(0, Attribute::getWithAlignment(entry->getContext(), Align(8)));
  set_instruction_set(*entry, variant.instruction_set);
  // Otherwise a spilled vector may straddle two cache lines, which stalls the load that follows.
  const Align register_size(processor_of(*entry).traits_of(variant.instruction_set).register_bytes);
  entry->addFnAttr(Attribute::getWithStackAlignment(entry->getContext(), register_size));

  if (const DISubprogram* scope = kernel.function->getSubprogram();
      scope != nullptr && keep_lines) {
    entry->setSubprogram(MDNode::replaceWithDistinct(scope->clone()));
  }
  return entry;
}

}  // namespace

void plan_variants(SimdDraft& draft) {
  Function& kernel = *draft.kernel.function;
  check_options(draft.options);
  check_calls_and_waits(kernel);

  draft.variants = choose_variants(kernel);
  draft.function = copy_as_region(kernel);
}

void vectorize(SimdDraft& draft) {
  for (Variant variant : draft.variants) {
    variant.entry = declare_entry(draft.kernel, variant, draft.options.line_info);
    variant.suspends = is_contained(draft.regions.follows_grid_sync, true);
    build_block_loop(draft.regions, variant);
    draft.kernel.variants.push_back(variant);
  }
  draft.discard_functions();
}

}  // namespace kp::cpu_compiler
