// The back end, as a list of passes. docs/cpu.md follows one kernel through them.
#include "cpu_compiler/backend.hpp"

#include <llvm/IR/Verifier.h>

#include "cpu_compiler/codegen/codegen.hpp"
#include "cpu_compiler/dump.hpp"
#include "cpu_compiler/named_pass.hpp"
#include "cpu_compiler/passes/passes.hpp"
#include "cpu_compiler/regions/regions.hpp"
#include "cpu_compiler/simd/variants.hpp"
#include "cpu_compiler/simple/simple.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr auto passes_in_order = std::to_array<NamedPass>({
    // The code of one thread. Every form is made from it, so all forms compute the same.
    {"frontend", change_nothing<Lowering>},
    {"retarget", retarget},
    {"loosen_pointers", loosen_pointers},
    {"watch_accesses", watch_accesses, &BackendOptions::races},
    {"inline_calls", inline_calls},
    {"place_stages", place_stages},
    {"fold_address_spaces", fold_address_spaces},
    {"trace_garbage", trace_garbage, &BackendOptions::races},
    {"drop_unsupported", drop_unsupported, &BackendOptions::skip_unsupported},
    {"refuse_unsupported", refuse_unsupported},
    {"name_traps", name_traps},
    {"estimate_roots", estimate_roots, &BackendOptions::flush_denormals},
    {"fuse_multiply_add", fuse_multiply_add},
    {"flush_denormals", flush_denormals, &BackendOptions::flush_denormals},
    {"simplify_extremes", simplify_extremes},
    {"mark_waits", mark_waits},
    {"check_accesses", check_accesses, &BackendOptions::checked},
    {"check_unwatched", check_unwatched, &BackendOptions::races},
    {"add_watch_hints", add_watch_hints, &BackendOptions::races},
    {"number_sites", number_sites, &BackendOptions::races},
    {"transpose_shared", transpose_shared},
    {"pass_context", pass_context},
    {"place_shared", place_shared},
    {"choose_processor", choose_processor},
    {"order_memory", order_memory},

    // The variants, for one kernel after another.
    {"plan_variants", plan_variants},
    {"serialize_loops", serialize_loops},
    {"keep_reread", keep_reread},
    {"expand_operations", expand_operations},
    {"place_locals", place_locals},
    {"split_inductions", split_inductions},
    {"split_offsets", split_offsets},
    {"split_loads", split_loads},
    {"merge_stores", merge_stores},
    {"check_rendezvous", check_rendezvous},
    {"pack_tiles", pack_tiles},
    {"interchange_loops", interchange_loops},
    {"plan_strips", plan_strips},
    {"prefetch_tiles", prefetch_tiles},
    {"shorten_regions", shorten_regions},
    {"split_regions", split_regions},
    {"choose_manners", choose_manners},
    {"choose_widths", choose_widths},
    {"find_runs", find_runs},
    {"jam_rows", jam_rows},
    {"fit_variants", fit_variants},
    {.name = "shapes", .run = change_nothing<SimdDraft>, .print_draft = print_shapes},
    {"vectorize", vectorize},
    {"add_simple_variants", add_simple_variants},

    // All variants, and the functions that they call.
    {"loop_over_threads", loop_over_threads},
    {"twin_callees", twin_callees},
    {"size_stacks", size_stacks},
    {"strip_lines", strip_lines},
    {"guard_division", guard_division},
    {"expand_guards", expand_guards, &BackendOptions::checked},
    {"lower_primitives", lower_primitives},
    {"tidy_simd", tidy_simd},
    {"tidy_thread_loops", tidy_thread_loops},
    {"quiet_extremes", quiet_extremes},
});

LoweredLibrary describe_contents(const Lowering& lowering) {
  LoweredLibrary library = {.refused = lowering.refused};
  for (const KernelCode& kernel : lowering.kernels) {
    const std::string& reason = kernel.simple_form_reason;
    library.kernels.push_back(
        {kernel.name, reason.empty() ? "simd" : "simple", reason, kernel.static_shared_bytes});
  }

  const DataLayout& layout = lowering.module.getDataLayout();
  for (const GlobalVariable* variable : lowering.variables) {
    library.variables.push_back({variable->getName().str(),
                                 layout.getTypeAllocSize(variable->getValueType()),
                                 is_variable_in(variable, constant_section)});
  }
  return library;
}

/// The code generator would move a variable's store past the line at which a debugger stops.
void keep_source_order(Module& module) {
  for (Function* function : definitions(module)) {
    function->addFnAttr(Attribute::OptimizeNone);
    function->addFnAttr(Attribute::NoInline);
  }
}

void require_valid(const Module& module) {
  std::string complaint;
  if (raw_string_ostream stream(complaint); verifyModule(module, &stream)) {
    throw std::logic_error("the CPU compiler made invalid code; please report this: " + complaint);
  }
}

}  // namespace

ArrayRef<NamedPass> pass_table() {
  return passes_in_order;
}

std::vector<std::string> pass_names() {
  std::vector<std::string> names;
  transform(passes_in_order, std::back_inserter(names),
            [](const NamedPass& pass) { return pass.name.str(); });
  return names;
}

LoweredLibrary lower(std::unique_ptr<Module> module, const BackendOptions& options,
                     std::string& dump) {
  Lowering lowering = {.module = *module, .options = options};
  run_named_passes(lowering, passes_in_order, dump);
  LoweredLibrary library = describe_contents(lowering);

  add_library_table(lowering);
  if (options.debug) {
    keep_source_order(*module);
  }
  require_valid(*module);
  library.bytes = link_library(emit_objects(*module), lowering.processor());
  return library;
}

}  // namespace kp::cpu_compiler
