// The CPU compiler: a worker that turns CUDA C++ into a shared library. It is a program of its own
// so that LLVM never enters a user's process.

#include <llvm/IR/LLVMContext.h>

#include <cstdlib>

#include "compile/worker_main.hpp"
#include "core/attributes.hpp"
#include "core/names.hpp"
#include "core/option_table.hpp"
#include "core/program_parts.hpp"
#include "cpu_compiler/backend.hpp"
#include "cpu_compiler/frontend/frontend.hpp"
#include "cpu_compiler/frontend/units.hpp"
#include "system/text.hpp"
#include "system/this_process.hpp"

namespace kp::cpu_compiler {
namespace {

void check_dumped_pass(const Options& options) {
  const std::vector<std::string> names = pass_names();
  if (options.cpu_dump && !llvm::is_contained(names, *options.cpu_dump)) {
    fail(ErrorKind::invalid_argument,
         "--cpu-dump names no pass: {:?}. The passes are, in order: {}.", *options.cpu_dump,
         join(names, ", "));
  }
}

LoweredLibrary lower_or_refuse(Translation& translation, const Job& job, std::string& dump) {
  const Options& options = job.request.options;
  try {
    return lower(std::move(translation.module),
                 {.flush_denormals = options.ftz.value_or(options.use_fast_math),
                  .debug = options.debug,
                  .line_info = options.line_info,
                  .simple_form = options.cpu_form == "simple",
                  .checked = options.cpu_checked && !options.cpu_races,
                  .races = options.cpu_races,
                  .skip_unsupported = options.cpu_skip_unsupported,
                  .for_aarch64 = job.request.target == Target::cpu_aarch64(),
                  .dump_after = options.cpu_dump.value_or("")},
                 dump);
  } catch (const Refusal& refusal) {
    const IncludeRoots roots(job);
    const std::string message = roots.reveal(refusal.what());
    const bool can_be_skipped = !options.cpu_skip_unsupported &&
                                translation.declared.kernels.size() > 1 &&
                                contains(message, "does not support");
    fail(ErrorKind::unsupported, "{}{}{}{}", message,
         can_be_skipped ? "\nWith --cpu-skip-unsupported, the other kernels are built." : "",
         dump.empty() ? "" : "\n", roots.reveal(dump));
  }
}

/// The flags that shaped the code, without the folders, which differ between machines.
std::vector<std::string> recorded_flags(Options options) {
  options.include_folders.clear();
  options.system_include_folders.clear();
  options.pre_includes.clear();
  options.name_expressions.clear();
  options.cpu_dump.reset();
  const Options defaults;
  for (const OptionRow& row : option_table()) {
    if (row.spellings.clang.empty() || row.spellings.clang == "-") {
      std::visit([&](auto field) { options.*field = defaults.*field; }, row.field);
    }
  }
  return options.flags();
}

Outcome make_relocatable_unit(Translation& translation, const Request& request) {
  Image image{.target = request.target,
              .type = CodeType::ltoir,
              .code = encode_unit(translation),
              .options = recorded_flags(request.options)};
  for (const auto& [symbol, kernel] : translation.declared.kernels) {
    image.kernels.push_back({.lowered_name = symbol});
  }
  return {std::move(image), std::move(translation.log), {}, std::move(translation.dependencies)};
}

Outcome compile_job(const Job& job) {
  if (job.host) {
    return compile_host_side(job);
  }
  check_dumped_pass(job.request.options);

  llvm::LLVMContext context;
  Translation translation = translate(job, context);
  if (program::is_part(job.request.options) && job.request.options.relocatable) {
    return make_relocatable_unit(translation, job.request);
  }
  complete(*translation.module);

  std::string dump;
  const LoweredLibrary library = lower_or_refuse(translation, job, dump);
  translation.log += dump;

  Image image{.target = job.request.target,
              .type = CodeType::shared_object,
              .code = {reinterpret_cast<const char*>(library.bytes.data()), library.bytes.size()},
              .lowered_names = translation.declared.lowered_names,
              .options = recorded_flags(job.request.options),
              .compiler = "Clang " LLVM_VERSION_STRING};
  for (const LoweredKernel& kernel : library.kernels) {
    const DeclaredKernel& declared = translation.declared.kernels[kernel.name];
    image.kernels.push_back({.name = demangle(kernel.name).name,
                             .lowered_name = kernel.name,
                             .parameters = declared.parameters,
                             .resources = {.shared_bytes = kernel.static_shared_bytes},
                             .form = kernel.form,
                             .form_reason = kernel.reason,
                             .attributes = declared.attributes});
  }
  for (const LoweredVariable& variable : library.variables) {
    if (translation.declared.variables.contains(variable.name)) {
      image.variables.push_back({demangle(variable.name).name, variable.name, variable.size,
                                 variable.constant,
                                 translation.declared.variables.at(variable.name)});
    }
  }

  std::vector<std::pair<std::string, const Image*>> sources;
  sources.reserve(translation.sources.size());
  for (const auto& [name, contents] : translation.sources) {
    sources.emplace_back(name, &contents);
  }
  note_origins(image, sources);
  for (const auto& [symbol, reason] : library.refused) {
    image.attributes[formatted("{}{}", attribute::refused_kernel, symbol)] = reason;
    translation.warnings.push_back(
        formatted("The kernel {} is left out: {}.", demangle(symbol).name, reason));
  }
  llvm::append_range(translation.warnings,
                     describe_unused_templates(translation.declared.templates, image));
  const auto is_thrusts = [](const Dependency& header) {
    return header.content &&
           (contains(header.path, "/thrust/") || contains(header.path, "/cub/device/"));
  };
  if (image.kernels.empty() && llvm::any_of(translation.dependencies, is_thrusts)) {
    translation.warnings.emplace_back(
        "The CPU target does not support the kernels that Thrust's and CUB's host functions "
        "launch.");
  }
  return {std::move(image), std::move(translation.log), std::move(translation.warnings),
          std::move(translation.dependencies)};
}

}  // namespace
}  // namespace kp::cpu_compiler

int main() {
  kp::prepare_own_program();

  // These would change what Clang compiles without being part of the request.
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "SOURCE_DATE_EPOCH"}) {
    ::unsetenv(name);
  }
  return kp::serve_jobs(kp::cpu_compiler::compile_job);
}
