#include "compile/nvrtc/session.hpp"

#include <algorithm>

#include "compile/nvrtc/header_trace.hpp"
#include "compile/nvrtc/precompiled_headers.hpp"
#include "core/bytes.hpp"
#include "core/text.hpp"
#include "store/key.hpp"
#include "toolchain/libraries.hpp"

namespace kp {
namespace {

constexpr int nvrtc_compilation_error = 6;

std::string checked_text(std::string_view text, std::string_view name) {
  text = without_byte_order_mark(text);
  text = text.substr(0, text.find_last_not_of('\0') + 1);
  if (text.size() > limits::source_bytes) {
    fail(ErrorKind::limit, "{} is {}, and the limit is {}.", name, format_size(text.size()),
         format_size(limits::source_bytes));
  }
  // NVRTC would take the NUL for the end, and build what came before it.
  if (contains(text, {"\0", 1})) {
    fail(ErrorKind::invalid_argument, "{} has a NUL byte in it, so it is not CUDA C++ text.", name);
  }
  return std::string(text);
}

std::shared_ptr<void> create_program(const NvrtcCall& call, const Source& source,
                                     const std::string& name) {
  std::vector<std::string> header_names;
  std::vector<std::string> header_texts;
  for (const auto& [header, text] : source.headers) {
    header_names.push_back(header);
    header_texts.push_back(checked_text(text, header));
  }
  const std::string text = checked_text(source.code, source.name) + call.appendix;
  void* program = nullptr;
  const int result =
      nvrtc().create(&program, text.c_str(), name.c_str(), static_cast<int>(header_names.size()),
                     c_strings(header_texts).data(), c_strings(header_names).data());
  if (result != 0) {
    fail(ErrorKind::compile, "NVRTC does not take {}: {}.", source.name,
         nvrtc().error_text(result));
  }
  return {program, [](void* created) { nvrtc().destroy(&created); }};
}

/// Debuggers and profilers must find the user's files, so for them the paths are the real ones.
std::string shown_path(const Job& job, const IncludeRoots& roots, const std::string& portable) {
  const bool real = embeds_paths(job.request.options) && !portable.starts_with("<system");
  return real ? roots.resolve(portable).native() : portable;
}

/// Unless it is seeded, NVRTC puts a random number and the process's id in the names of internal
/// symbols. Only code that will meet other code in a linker needs a seed of its own.
std::string symbol_seed(const NvrtcCall& call) {
  if (std::ranges::count(call.flags, "-rdc=true") + std::ranges::count(call.flags, "-dlto") == 0) {
    return "1";
  }
  const Digest digest =
      Hasher().add(call.job.request.inputs[call.input].code).add(join(call.flags, " ")).finish();
  return std::to_string(load_record<std::uint32_t>(digest.view()) >> 1);
}

std::string main_file_name(const NvrtcCall& call, const IncludeRoots& roots) {
  const Source& source = call.job.request.inputs[call.input];
  if (source.folder.empty()) {
    return source.name;
  }
  const std::string name = fs::path(source.name).filename();
  return embeds_paths(call.job.request.options)
             ? roots.resolve(IncludeRoots::source_root(call.input) + "/" + name).native()
             : name;
}

}  // namespace

NvrtcAnswer call_nvrtc(const NvrtcCall& call) {
  const Nvrtc& api = nvrtc();
  const Source& source = call.job.request.inputs[call.input];
  const IncludeRoots roots(call.job.request, call.job.system_folders);
  const std::string name = main_file_name(call, roots);
  HeaderTrace trace(roots, call.input, name);

  std::vector<std::string> flags = call.flags;
  for (const std::string& folder : roots.search_path()) {
    flags.push_back("-I" + shown_path(call.job, roots, folder));
  }
  flags.push_back(formatted("-I{}", standard_root));
  if (api.version() >= 129) {
    flags.emplace_back("--no-cache");  // Its own cache would start the driver, and hide headers.
    if (!call.job.request.options.random_seed) {
      flags.push_back("--frandom-seed=" + symbol_seed(call));
    }
  }
  std::optional<PrecompiledHeaders> precompiled;
  if (call.job.request.options.precompiled_headers && api.version() >= 128) {
    precompiled.emplace(call.job, source, roots);
    if (const fs::path folder = precompiled->folder(); !folder.empty()) {
      flags.insert(flags.end(), {"--pch", "--pch-messages=false", "--pch-dir=" + folder.native()});
      trace.leave_alone(folder);
    }
  }

  NvrtcAnswer answer{.program = create_program(call, source, name)};
  void* program = answer.program.get();
  for (const std::string& expression : call.name_expressions) {
    api.add_name_expression(program, expression.c_str());
  }
  const int result = [&] {
    const FileWatch watch(api.library.handle(), trace);
    return api.compile(program, static_cast<int>(flags.size()), c_strings(flags).data());
  }();
  answer.dependencies =
      precompiled ? precompiled->widen(trace.dependencies()) : trace.dependencies();
  trace.rethrow();

  answer.succeeded = result == 0;
  answer.log = api.log.text(program);
  answer.header_kernels = trace.kernels();
  if (result != 0 && (result != nvrtc_compilation_error || trim(answer.log).empty())) {
    answer.log += formatted("\nNVRTC gives {}.", api.error_text(result));
  }
  for (const std::string& expression : call.name_expressions) {
    const char* lowered = nullptr;
    if (answer.succeeded && api.lowered_name(program, expression.c_str(), &lowered) == 0) {
      answer.lowered_names[expression] = lowered;
    }
  }
  return answer;
}

}  // namespace kp
