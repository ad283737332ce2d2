#pragma once

// Finding kernelpack's own programs. An installation, a build folder and the Python package each
// have `bin/kernelpack` and `libexec/kernelpack/` under one root.

#include <optional>
#include <string>
#include <vector>

#include "system/file.hpp"

namespace kp {

/// KERNELPACK_HOME alone if it is set. Otherwise the roots around the binary that holds this
/// library, then the one that the program was built against, then that of `kernelpack` on PATH.
std::vector<fs::path> installation_roots();

/// The first root's file or folder at `relative`.
std::optional<fs::path> find_installed(const fs::path& relative);

/// The program that compiles for GPUs when given `gpu_worker_argument`.
std::optional<fs::path> find_gpu_worker();
inline constexpr const char* gpu_worker_argument = "--serve-jobs";

/// The program that compiles for CPUs: a root's own, or that of the wheel kernelpack-cpu beside it.
std::optional<fs::path> find_cpu_worker();

/// Sentences for a user that say why a worker was not found, and how to get it.
std::string explain_missing_gpu_worker();
std::string explain_missing_cpu_worker();

/// Why this installation was built without the CPU compiler, if it was.
std::optional<std::string> note_on_omitted_cpu_compiler();

/// Called by the command line, which is its own worker wherever it has been copied to.
void serve_as_own_gpu_worker();

}  // namespace kp
