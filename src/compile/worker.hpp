#pragma once

#include <chrono>

#include "core/job.hpp"

namespace kp {

/// Has another process do the job: NVRTC does not scale across threads, nvJitLink keeps bad state
/// after an error, and a compiler's crash must not be the application's. Throws the job's error,
/// or one that says how the worker ended. Any thread may call this.
///
/// A worker that succeeds waits for the next job, with its libraries loaded and its precompiled
/// headers. It ends with this process.
Outcome run_in_worker(const Job& job, std::chrono::milliseconds timeout);

/// Ends the waiting workers, but for the latest of each kind.
void dismiss_spare_workers();

}  // namespace kp
