#pragma once

// All that the pipeline, the cache and the workers need to know of a kind of target.

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compile/step.hpp"

namespace kp {

enum class Linking { as_needed, always };

/// The program that does a compiler's jobs in a process of its own.
struct WorkerProgram {
  /// Empty if it is not installed.
  std::vector<std::string> (*find_command)();
  /// What to tell a user in that case.
  std::string (*explain_absence)();
  /// What to tell a user if the system cannot load it.
  std::string_view lacking_libraries;
};

struct TargetCompiler {
  WorkerProgram worker;
  /// Whether `compile` does its work in the calling process. If not, it calls on the worker itself.
  bool runs_in_process;
  /// Whether a request may ask for PTX or LTO-IR, and so for a library of device functions.
  bool makes_intermediate_code;

  /// Adds the headers and programs that this machine has for the job.
  void (*find_tools)(Job& job);
  /// See compiler_identity.hpp.
  std::optional<Digest> (*identity)(const Request& request);
  /// Compiles what is source, and links if that is needed. `timeout` is for a worker.
  Image (*compile)(const Job& job, Linking linking, Trail& trail,
                   std::chrono::milliseconds timeout);
};

const TargetCompiler& gpu_target_compiler();
const TargetCompiler& cpu_target_compiler();

inline const TargetCompiler& compiler_for(Target target) {
  return target.is_gpu() ? gpu_target_compiler() : cpu_target_compiler();
}

}  // namespace kp
