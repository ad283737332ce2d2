// For the CPU: every job goes to the program of src/cpu_compiler.

#include "compile/compiler_identity.hpp"
#include "compile/target_compiler.hpp"
#include "compile/worker.hpp"
#include "core/program_parts.hpp"
#include "system/home.hpp"
#include "system/text.hpp"
#include "toolchain/toolkit.hpp"

namespace kp {
namespace {

Image read_library(const Source& library, Target target) {
  Image image = Image::from_bytes(library.code, library.name);
  if (image.target != target) {
    fail(ErrorKind::unsupported, "{} was built for {}. Build its source for {}.", library.name,
         image.target.name(), target.name());
  }
  return image;
}

Image compile_for_cpu(const Job& job, Linking /*linking*/, Trail& trail,
                      std::chrono::milliseconds timeout) {
  const std::vector<Source>& inputs = job.request.inputs;
  if (inputs.size() == 1 && inputs.front().type == CodeType::shared_object) {
    return read_library(inputs.front(), job.request.target);
  }

  for (const Source& input : inputs) {
    if (input.type != CodeType::cuda && !program::is_part(job.request.options)) {
      fail(ErrorKind::unsupported,
           "{} is {} code, which is for GPUs only. The cpu target is built from CUDA C++ source.",
           input.name, name_of(input.type));
    }
  }

  trail.stages.push_back(Stage::clang);
  try {
    Outcome outcome = run_in_worker(job, timeout);
    trail.note(outcome.log);
    trail.dependencies = std::move(outcome.dependencies);
    trail.warnings = std::move(outcome.warnings);
    return std::move(outcome.image);
  } catch (const Error& error) {
    trail.note(error.what());
    throw;
  }
}

void find_cpu_tools(Job& job) {
  job.system_folders = cccl_include_folders();
}

std::vector<std::string> cpu_worker_command() {
  if (const auto program = find_cpu_worker()) {
    return {*program};
  }
  return {};
}

}  // namespace

const TargetCompiler& cpu_target_compiler() {
  static const TargetCompiler compiler{
      .worker = {.find_command = cpu_worker_command,
                 .explain_absence = explain_missing_cpu_worker,
                 .lacking_libraries = "Compiling for the CPU needs Clang 19's libraries. On Debian "
                                      "or Ubuntu, run `apt-get install libclang-cpp19`."},
      .runs_in_process = false,
      .makes_intermediate_code = false,
      .find_tools = find_cpu_tools,
      .identity = cpu_compiler_identity,
      .compile = compile_for_cpu};
  return compiler;
}

}  // namespace kp
