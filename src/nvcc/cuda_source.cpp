#include "nvcc/cuda_source.hpp"

#include <algorithm>
#include <cstdio>
#include <future>
#include <set>

#include "compile/cached_compile.hpp"
#include "compile/pipeline.hpp"
#include "compile/worker.hpp"
#include "core/include_roots.hpp"
#include "core/names.hpp"
#include "core/program_parts.hpp"
#include "nvcc/device_objects.hpp"
#include "nvcc/host_tools.hpp"
#include "system/text.hpp"
#include "toolchain/host_compiler.hpp"
#include "toolchain/source_tokens.hpp"

namespace kp::nvcc {
namespace {

/// What Clang 19 gives `_OPENMP`, so that both sides read the same code.
constexpr std::string_view openmp_macro = "_OPENMP=202011";

Source read_source(const Input& input) {
  Source source = Source::from_file(input.path);
  source.name = input.path;
  source.type = CodeType::cuda;
  return source;
}

Options options_for_both_sides(const Invocation& invocation) {
  Options options = invocation.options;
  options.defines.emplace_back(program::macro);
  if (uses_openmp(invocation)) {
    options.defines.emplace_back(openmp_macro);
  }
  return options;
}

std::string identity_of(const Job& job) {
  const Source& source = job.request.inputs.front();
  const std::string all =
      join(job.request.options.flags(), "\n") + source.folder.native() + source.name + source.code;
  return Digest::of(all).hex().substr(0, program::identity_length);
}

Job make_host_job(const Invocation& invocation, const Input& source, CodeType output) {
  Job job = make_job(
      {{read_source(source)}, Target::host_cpu(), options_for_both_sides(invocation), output});
  job.host = {.unit = identity_of(job), .flags = invocation.host_flags};
  job.host->flags.push_back("-fdebug-compilation-dir=" + fs::current_path().native());
  if (invocation.writes_cxx) {
    // The host's compiler has line tables of its own, and GNU's assembler reads the result.
    job.host->as_assembly = true;
    job.host->flags.insert(job.host->flags.end(), {"-g0", "-fno-integrated-as"});
  }
  return job;
}

/// Preprocessed C++ that compiles to the same object as `assembly`.
std::string wrapped_in_cxx(const std::string& assembly) {
  std::string text = "__asm__(\n";
  for (const std::string_view line : split(assembly, '\n')) {
    text += string_literal(line) + " \"\\n\"\n";
  }
  return text + "\".text\");\n";
}

void write_text(const std::optional<std::string>& file, std::string_view text) {
  if (file) {
    write_file(*file, text);
  } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    fail_system("write", "standard output");
  }
}

/// `headers` are those that only device code includes.
void write_rules(const RuleOptions& rules, const Job& job, const Outcome& host,
                 std::vector<fs::path> headers) {
  const IncludeRoots roots(job);
  for (const auto& [path, content] : host.dependencies) {
    if (content) {
      headers.push_back(roots.resolve(path));
    }
  }
  const auto is_the_users = [&](const fs::path& header) {
    const auto is_under = [&](const fs::path& folder) {
      return header.native().starts_with((folder / "").native());
    };
    return is_under(job.request.inputs.front().folder) ||
           std::ranges::any_of(job.request.options.include_folders, is_under) ||
           std::ranges::count(job.request.options.pre_includes, header.native()) > 0;
  };

  std::string text = formatted("{} : {}", rules.target.value_or(""),
                               escaped_for_make(job.request.inputs.front().name));
  std::string phony_targets;
  for (const fs::path& header : std::set(headers.begin(), headers.end())) {
    if (!header.empty() && (rules.system_headers || is_the_users(header))) {
      text += " \\\n    " + escaped_for_make(header);
      phony_targets += formatted("\n{}:\n", escaped_for_make(header));
    }
  }
  write_text(rules.file, text + "\n" + (rules.phony_targets ? phony_targets : ""));
}

/// The sides may disagree, as where a launch is under `#ifndef __CUDA_ARCH__`.
void check_kernels(const Image& host, const Image& device, const std::string& source) {
  std::set<std::string_view> compiled;
  for (const KernelInfo& kernel : device.kernels) {
    compiled.insert(kernel.lowered_name);
  }
  for (const KernelInfo& kernel : host.kernels) {
    if (!compiled.contains(kernel.lowered_name)) {
      fail(ErrorKind::compile,
           "The host code of {} has the kernel {}, and its device code lacks it. A kernel must be "
           "defined and instantiated whether or not __CUDA_ARCH__ is defined.",
           source, kernel.name);
    }
  }
}

}  // namespace

BuiltImage build_device_code(std::vector<Source> inputs, Options options) {
  CachedBuild answer =
      build_cached({std::move(inputs), Target::host_cpu(), std::move(options)}, {});
  std::fputs(answer.built.log.c_str(), stderr);
  return std::move(answer.built);
}

void compile_cuda_source(const Invocation& invocation, const Input& source,
                         const std::optional<std::string>& output, const RuleOptions& rules,
                         const fs::path& folder) {
  if (!announce(invocation, {"kernelpack-cpu-compiler", source.path})) {
    return;
  }
  const bool only_preprocesses = invocation.phase < Phase::compile;
  const Job job =
      make_host_job(invocation, source, only_preprocesses ? CodeType::cuda : CodeType::object);
  std::future<BuiltImage> device_side;
  if (!only_preprocesses) {
    device_side =
        std::async(std::launch::async, build_device_code, job.request.inputs, job.request.options);
  }
  const Outcome host = run_in_worker(job, BuildOptions().timeout);
  std::fputs(host.log.c_str(), stderr);

  BuiltImage device = only_preprocesses ? BuiltImage() : device_side.get();
  if (rules.wanted) {
    write_rules(rules, job, host, std::move(device.headers));
  }
  if (only_preprocesses) {
    if (invocation.phase == Phase::preprocess) {
      write_text(output, host.image.code);
    }
    return;
  }

  check_kernels(host.image, device.image, source.path);
  const Unit unit = {job.host->unit, source.path, device.image};
  const std::string device_object =
      invocation.options.relocatable
          ? write_unit_object(invocation, folder, unit)
          : write_image_object(invocation, folder, device.image.code, {unit});
  if (invocation.writes_cxx) {
    write_text(output, wrapped_in_cxx(host.image.code + assembly_of_object_in(folder)));
    return;
  }
  write_file(folder / "host.o", host.image.code);
  join_objects(invocation, {folder / "host.o", device_object}, output.value_or(""));
}

}  // namespace kp::nvcc
