#pragma once

#include <chrono>

#include "compile/step.hpp"
#include "kernelpack/build.hpp"

namespace kp {

enum class Linking { as_needed, always };

/// A request with the toolkit's folders, and its own made absolute. Throws if it is not valid.
Job make_job(Request request);

/// Does a job in this process, or for the CPU with a worker: compiles what is source, and links if
/// that is needed. `Program`, `Linker` and the GPU worker are all this function.
/// `timeout` is for the CPU's worker.
Outcome run_job(const Job& job, Linking linking, Trail& trail,
                std::chrono::milliseconds timeout = BuildOptions().timeout);

}  // namespace kp
