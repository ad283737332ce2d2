// The back end, as a list of passes.
#include "cpu_compiler/backend.hpp"

#include <llvm/IR/Verifier.h>

#include "cpu_compiler/codegen/codegen.hpp"
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/passes/passes.hpp"
#include "cpu_compiler/simd/variants.hpp"

namespace kp::cpu_compiler {
namespace {

Program prepare_threads(Module& module, const BackendOptions& options, Library& library) {
  Program program = retarget(module);
  inline_calls(program, !options.debug);
  if (options.skip_unsupported) {
    library.refused = drop_unsupported_kernels(program);
  }
  refuse_unsupported(program);
  for (Function* function : definitions(module)) {
    name_traps(*function);
    fuse_multiply_add(*function);
  }
  if (options.flush_denormals) {
    flush_denormals(program);
  }
  mark_waits(program);
  if (options.checked) {
    check_accesses(program);
  }
  pass_context(program);
  place_shared(program);
  return program;
}

/// Returns why the kernel has only the simple form, or nothing.
std::string add_variants(Kernel& kernel, const BackendOptions& options) {
  std::string reason = options.checked       ? "built with --cpu-checked"
                       : options.debug       ? "built for debugging"
                       : options.simple_form ? "built with --cpu-form simple"
                                             : "";
  try {
    if (reason.empty()) {
      add_simd_variants(kernel, options.line_info);
    }
  } catch (const NeedsSimpleForm& obstacle) {
    reason = obstacle.reason;
  }
  add_simple_variants(kernel);
  return reason;
}

void finish_functions(Program& program) {
  SetVector<Function*> simd_entries;
  for (const Kernel& kernel : program.kernels) {
    for (const Variant& variant : kernel.variants) {
      if (variant.layout != abi::Layout::one_thread) {
        simd_entries.insert(variant.entry);
      }
    }
  }
  for (Function* function : definitions(program.module)) {
    guard_division(*function);
    lower_primitives(*function, !simd_entries.contains(function));
  }
  for (Function* entry : simd_entries) {
    tidy_simd(*entry);
  }
  run_passes(program.module, "globaldce");
}

}  // namespace

Library lower(std::unique_ptr<Module> module, const BackendOptions& options) {
  Library library;
  Program program = prepare_threads(*module, options, library);
  for (Kernel& kernel : program.kernels) {
    const std::string reason = add_variants(kernel, options);
    library.kernels.push_back(
        {kernel.name, reason.empty() ? "simd" : "simple", reason, kernel.static_shared_bytes});
  }
  for (const GlobalVariable* variable : program.variables) {
    library.variables.push_back({variable->getName().str(),
                                 module->getDataLayout().getTypeAllocSize(variable->getValueType()),
                                 is_variable_in(variable, constant_section)});
  }
  twin_callees(program);
  size_stacks(program);
  if (!options.debug && !options.line_info) {
    StripDebugInfo(*module);
  }
  finish_functions(program);
  add_library_table(program, options.checked);

  std::string complaint;
  if (raw_string_ostream stream(complaint); verifyModule(*module, &stream)) {
    throw std::logic_error("the CPU compiler made invalid code; please report this: " + complaint);
  }
  library.bytes = link_library(emit_objects(*module));
  return library;
}

}  // namespace kp::cpu_compiler
