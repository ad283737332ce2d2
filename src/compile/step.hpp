#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/job.hpp"
#include "core/option_table.hpp"
#include "kernelpack/toolchain.hpp"

namespace kp {

/// What one step of a job is to make.
struct StepGoal {
  CodeType output;  ///< `ptx`, `cubin` or `ltoir`.
  /// The output goes to a linker, so it is relocatable and need not assemble on its own.
  bool for_linker = false;
};

/// What the steps of one job leave behind besides their code. It survives a step that fails.
struct Trail {
  std::string log;
  std::vector<Stage> stages;
  std::vector<Dependency> dependencies;
  /// The latest object of each back end, which is freed with its last reference.
  std::map<CompilerBackend, std::shared_ptr<void>> handles;

  /// Adds whole lines to the log.
  void note(std::string_view messages);
};

/// Moves the assembler's report out of `log`, unless `keep_report`, and into the kernels' spills.
std::string take_assembler_report(std::string_view log, Image& image, bool keep_report);

/// "-arch=sm_90".
std::string architecture_flag(Target target);

}  // namespace kp
