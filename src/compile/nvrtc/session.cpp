#include "compile/nvrtc/session.hpp"

#include <algorithm>

#include "compile/nvrtc/header_trace.hpp"
#include "compile/nvrtc/precompiled_headers.hpp"
#include "compile/nvrtc/standard_headers.hpp"
#include "compile/step.hpp"
#include "store/key.hpp"
#include "system/text.hpp"
#include "toolchain/libraries.hpp"

namespace kp {
namespace {

/// The header in memory that has `implicit_names()`.
constexpr const char* implicit_header = "__kp_implicit.h";

/// nvcc has these unasked, and NVRTC only from <cuda_device_runtime_api.h>. As templates, they give
/// way to that header's, and to a source's own.
constexpr const char* dependent_launch_calls = R"(
template <class = void> __device__ inline void cudaGridDependencySynchronize() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
}
template <class = void> __device__ inline void cudaTriggerProgrammaticLaunchCompletion() {
  asm volatile("griddepcontrol.launch_dependents;");
}
)";

NvrtcInput input_for(const NvrtcCall& call, const std::string& name) {
  const Source& source = call.job.request.inputs[call.input];
  NvrtcInput input{
      .source = checked_text(source.code, source.name) + call.appendix,
      // NVRTC puts the name on its front end's command line, where this one would be a flag.
      .name = name.starts_with('-') ? "./" + name : name,
      .header_names = {implicit_header},
      .header_texts = {implicit_names() + dependent_launch_calls},
      .name_expressions = call.name_expressions};
  for (const auto& [header, text] : source.headers) {
    input.header_names.push_back(header);
    input.header_texts.push_back(checked_text(text, header));
  }
  return input;
}

std::string main_file_name(const NvrtcCall& call, const IncludeRoots& roots, bool real_paths) {
  const Source& source = call.job.request.inputs[call.input];
  if (source.folder.empty()) {
    return source.name;
  }
  const std::string name = fs::path(source.name).filename();
  return real_paths ? roots.resolve(IncludeRoots::source_root(call.input) + "/" + name).native()
                    : name;
}

/// Runs NVRTC under `trace`, or if that is null, on the real folders and unwatched.
NvrtcAnswer run_nvrtc(const NvrtcCall& call, const std::string& name,
                      const std::vector<std::string>& flags, HeaderTrace* trace) {
  NvrtcInput input = input_for(call, name);
  input.flags = flags;
  input.watcher = trace;

  const Nvrtc& api = nvrtc();
  const auto [status, program, lowered_names] = api.run(std::move(input));
  if (!program) {
    fail(ErrorKind::compile, "NVRTC does not take {}: {}.",
         call.job.request.inputs[call.input].name, api.error_text(status));
  }

  NvrtcAnswer answer{.program = program,
                     .succeeded = status == 0,
                     .log = without_own_warnings(api.log.text(program.get()))};
  if (answer.succeeded) {
    answer.lowered_names = lowered_names;
  } else if (status != Nvrtc::compilation_error || trim(answer.log).empty()) {
    answer.log += formatted("\nNVRTC gives {}.", api.error_text(status));
  }
  return answer;
}

/// The call's flags, with the standard headers in `standard_folder` as the last to be searched.
std::vector<std::string> all_flags(const NvrtcCall& call, const std::vector<std::string>& folders,
                                   std::string_view standard_folder) {
  std::vector<std::string> flags;
  if (call.dialect == Dialect::nvcc) {
    flags.push_back(formatted("--pre-include={}", implicit_header));
  }
  std::ranges::copy(call.flags, std::back_inserter(flags));
  for (const std::string& folder : folders) {
    flags.push_back("-I" + folder);
  }
  flags.push_back(formatted("-I{}", standard_folder));

  if (nvrtc().version() >= 129 && !call.job.request.options.random_seed) {
    flags.push_back("--frandom-seed=" +
                    symbol_seed(call.job.request.inputs[call.input], call.flags));
  }
  return flags;
}

NvrtcAnswer call_traced(const NvrtcCall& call, const IncludeRoots& roots) {
  // Debuggers and profilers must find the user's files, so for them the paths are the real ones.
  const Options& options = call.job.request.options;
  std::vector<std::string> folders;
  for (const std::string& root : roots.search_path()) {
    const bool real = embeds_paths(options) && !IncludeRoots::is_in_toolkit(root);
    folders.push_back(real ? roots.resolve(root).native() : "/" + root);
  }
  std::vector<std::string> flags = all_flags(call, folders, standard_root);
  const std::string name = main_file_name(call, roots, embeds_paths(options));
  HeaderTrace trace(roots, call.input, name, call.dialect);

  std::optional<PrecompiledHeaders> precompiled;
  if (options.precompiled_headers && nvrtc().version() >= 128) {
    precompiled.emplace(call.job, call.job.request.inputs[call.input], roots);
    if (const fs::path folder = precompiled->folder(); !folder.empty()) {
      flags.insert(flags.end(), {"--pch", "--pch-messages=false", "--pch-dir=" + folder.native()});
      trace.leave_alone(folder);
    }
  }

  NvrtcAnswer answer = run_nvrtc(call, name, flags, &trace);
  answer.dependencies =
      precompiled ? precompiled->widen(trace.dependencies()) : trace.dependencies();
  answer.header_kernels = trace.kernels();
  trace.rethrow();
  return answer;
}

NvrtcAnswer call_untraced(const NvrtcCall& call, const IncludeRoots& roots) {
  std::vector<std::string> folders;
  for (const std::string& root : roots.search_path()) {
    folders.push_back(roots.resolve(root));
  }
  const TemporaryFolder standard;
  write_standard_headers(standard.path());

  // A source with no folder must not find headers in the working one.
  const std::string name = standard.path() / main_file_name(call, roots, /*real_paths=*/true);
  NvrtcAnswer answer =
      run_nvrtc(call, name, all_flags(call, folders, standard.path().native()), nullptr);
  answer.untraced = true;
  return answer;
}

}  // namespace

NvrtcAnswer call_nvrtc(const NvrtcCall& call) {
  const IncludeRoots roots(call.job);
  return can_trace_nvrtc() ? call_traced(call, roots) : call_untraced(call, roots);
}

}  // namespace kp
