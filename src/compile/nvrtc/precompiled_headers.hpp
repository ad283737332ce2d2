#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/include_roots.hpp"
#include "core/job.hpp"

namespace kp {

/// One compile's use of this process's precompiled headers. Such compiles take turns.
///
/// NVRTC reuses a precompiled header without looking at the files that went into it. So every file
/// that any of them could hold is checked here first, and after a change they are all thrown away.
class PrecompiledHeaders {
 public:
  PrecompiledHeaders(const Job& job, const Source& source, const IncludeRoots& roots);

  /// Where NVRTC is to keep them; empty if there is no room for them.
  fs::path folder() const;

  /// Takes note of what the compile read, and gives all that its output may depend on.
  std::vector<Dependency> widen(const std::vector<Dependency>& read);

 private:
  struct Generation;

  std::unique_lock<std::mutex> turn_;
  Generation* generation_ = nullptr;
};

}  // namespace kp
