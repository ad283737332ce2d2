#pragma once

// All that kernelpack knows about particular frameworks, but for Numba's names. To support another,
// add a row.

#include <string_view>
#include <vector>

namespace kp::record {

/// A variable to set. "{}" in its value stands for a folder of the session, which starts empty.
struct Assignment {
  const char* name;
  std::string_view value;
};

struct Framework {
  std::string_view title;
  /// These keep the framework off its own cache, which would hide its compiles.
  std::vector<Assignment> while_recording;
  std::vector<Assignment> while_replaying;

  /// For a framework with a compiler of its own, which no stand-in sees: the variable that moves
  /// its cache. The cache's files are recorded instead, and put back for a replay.
  const char* cache_variable = nullptr;
  /// The endings of cached files that hold source, and of those that are never needed.
  std::vector<std::string_view> source_files;
  std::vector<std::string_view> useless_files;
};

inline constexpr const char* warp_title = "Warp";

inline const std::vector<Framework>& frameworks() {
  // Never destroyed: a replay reports its misses as the process exits.
  static const auto& table = *new std::vector<Framework>{
      {.title = "CuPy",
       .while_recording = {{"CUPY_CACHE_DIR", "{}"}},
       .while_replaying = {{"CUPY_CACHE_DIR", "{}"}, {"CUPY_CACHE_IN_MEMORY", "1"}}},
      // Its cache also spares Numba's own compiler, on the CPU too, so a replay keeps it.
      {.title = "Numba", .while_recording = {{"NUMBA_CACHE_DIR", "{}"}}},
      {.title = "PyCUDA",
       .while_recording = {{"PYCUDA_DISABLE_CACHE", "1"}},
       .while_replaying = {{"PYCUDA_DISABLE_CACHE", "1"}}},
      {.title = "PyTorch",
       .while_recording = {{"USE_PYTORCH_KERNEL_CACHE", "0"}},
       .while_replaying = {{"USE_PYTORCH_KERNEL_CACHE", "0"}}},
      {.title = "Triton",
       .cache_variable = "TRITON_CACHE_DIR",
       .source_files = {".source", ".ttir", ".ttgir", ".glir", ".llir", ".ptx", ".c"}},
      // Its cache keeps only what did not become a module: see warp_modules.hpp.
      {.title = warp_title,
       .cache_variable = "WARP_CACHE_PATH",
       .source_files = {".cu", ".cpp"},
       .useless_files = {".pch"}},
  };
  return table;
}

}  // namespace kp::record
