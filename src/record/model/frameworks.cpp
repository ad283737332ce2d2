#include "record/model/frameworks.hpp"

#include <algorithm>

namespace kp::record {

const std::vector<Framework>& frameworks() {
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
       .while_replaying = {{"USE_PYTORCH_KERNEL_CACHE", "0"}},
       .build_variable = "TORCH_EXTENSIONS_DIR"},
      {.title = "tvm-ffi", .build_variable = "TVM_FFI_CACHE_DIR"},
      {.title = "FlashInfer", .build_variable = "FLASHINFER_WORKSPACE_BASE"},
      {.title = "DeepGEMM", .build_variable = "DG_JIT_CACHE_DIR"},

      // Its libraries come from the host's compiler, which answers for them.
      {.title = triton_title,
       .cache_variable = "TRITON_CACHE_DIR",
       .cache_settings = {{"TRITON_CACHE_AUTOTUNING", "1"}},
       .source_files = {".source", ".ttir", ".ttgir", ".glir", ".llir", ".ptx", ".c"},
       .shows_work = [](std::string_view file) { return !file.ends_with(".so"); },
       .own_programs = {"/triton/backends/", "/torch/bin/"},
       .sought_entries = {""}},
      // Its libraries are not kept, as nothing would check that they suit the processor.
      {.title = "Inductor",
       .cache_variable = "TORCHINDUCTOR_CACHE_DIR",
       .cache_settings = {{"TORCHINDUCTOR_FX_GRAPH_CACHE", "1"}},
       .source_files = {".py", ".cpp", ".h", ".cu", ".ptx"},
       .useless_files = {".so", ".o", ".gch", ".lock", ".pyc"},
       .source_within = "the Python, Triton and C++ that it generated for each graph",
       .shows_work =
           [](std::string_view file) {
             return file.starts_with("fxgraph/") || file.starts_with("timings/") ||
                    file.ends_with(".best_config");
           },
       .holds_own_path = true,
       .sought_entries = {"fxgraph/", "aotautograd/", "timings/"}},
      // What XLA has tuned is part of each executable.
      {.title = "JAX",
       .cache_variable = "JAX_COMPILATION_CACHE_DIR",
       .cache_settings = {{"JAX_ENABLE_COMPILATION_CACHE", "1"},
                          {"JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0"},
                          {"JAX_PERSISTENT_CACHE_MIN_ENTRY_SIZE_BYTES", "-1"},
                          {"JAX_COMPILATION_CACHE_MAX_SIZE", "-1"},
                          {"JAX_PERSISTENT_CACHE_ENABLE_XLA_CACHES", "none"}},
       .source_within = "each program's optimised HLO",
       .sought_entries = {""}},
      // Its cache keeps only what did not become a module: see launcher/warp_modules.hpp.
      {.title = warp_title,
       .cache_variable = "WARP_CACHE_PATH",
       .source_files = {".cu", ".cpp"},
       .useless_files = {".pch"}},
  };
  return table;
}

bool Framework::seeks(std::string_view entry) const {
  return std::ranges::any_of(sought_entries, [&](auto start) { return entry.starts_with(start); });
}

const Framework* find_framework(std::string_view title) {
  const auto found = std::ranges::find(frameworks(), title, &Framework::title);
  return found != frameworks().end() && found->cache_variable != nullptr ? &*found : nullptr;
}

}  // namespace kp::record
