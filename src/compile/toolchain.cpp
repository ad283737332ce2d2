#include "kernelpack/toolchain.hpp"

#include <functional>

#include "compile/nvrtc/header_trace.hpp"
#include "compile/pipeline.hpp"
#include "kernelpack/build.hpp"
#include "kernelpack/device.hpp"
#include "runtime/cuda/driver.hpp"
#include "store/disk_cache.hpp"
#include "store/shared_store.hpp"
#include "system/home.hpp"
#include "system/text.hpp"
#include "toolchain/libraries.hpp"
#include "toolchain/toolkit.hpp"

namespace kp {
namespace {

template <class Library>
std::string version_and_place(const Library& api) {
  return formatted("{}, {}", version_text(api.version()), api.library.path());
}

/// Compiles a kernel, since a CPU compiler that is there may still lack its libraries.
std::string try_cpu_compiler() {
  const Request request{.inputs = {{.code = "__global__ void nothing() {}"}}};
  const std::string compiler = build(request, {.cache = {.enabled = false}}).image.compiler;
  return formatted("{}, {}", compiler, find_cpu_worker().value_or("").string());
}

/// Likewise, since nvcc needs its stages, its headers and a host compiler that it supports.
std::string try_nvcc() {
  const Job job = make_job({.inputs = {{.code = "__global__ void nothing() {}"}},
                            .target = Target::parse("compute_80"),
                            .options = {.compiler = "nvcc"}});
  Trail trail;
  const std::string compiler = run_job(job, Linking::as_needed, trail).image.compiler;
  return formatted("{}, {}, with {}", compiler.substr(compiler.find(' ') + 1),
                   job.nvcc.program.string(), job.nvcc.host_compiler.string());
}

std::string try_nvrtc() {
  return formatted("{}{}", version_and_place(nvrtc()),
                   can_trace_nvrtc() ? "" : "; its headers cannot be traced, so nothing is cached");
}

std::string try_cache() {
  const CacheStats stats = cache_stats();
  if (stats.folder.empty()) {
    fail(ErrorKind::not_found, "This user has no home. Set KERNELPACK_CACHE_DIR.");
  }
  create_private_folders(stats.folder);
  const AtomicFile never_committed(stats.folder / "probe");
  return formatted("{} of {} used, {}", format_size(stats.bytes), format_size(stats.max_bytes),
                   stats.folder.string());
}

}  // namespace

std::string_view name_of(CompilerBackend backend) {
  constexpr std::string_view names[] = {"NVRTC", "NVVM", "nvJitLink", "driver", "Clang", "nvcc"};
  return names[static_cast<int>(backend)];
}

std::vector<Component> survey_toolchain() {
  std::vector<Component> components;
  const auto look_for = [&](std::string_view name, const std::function<std::string()>& find) {
    try {
      components.push_back({std::string(name), true, find()});
    } catch (const Error& error) {
      components.push_back({std::string(name), false, replace_all(error.what(), "\n", " ")});
    }
  };
  look_for("Driver", [] {
    return formatted("CUDA {}, {}", cuda::driver().version(), cuda::driver().library.path());
  });
  for (const Device device : Device::all()) {
    look_for(device.id(),
             [&] { return formatted("{}, target {}", device.name(), device.target().name()); });
  }
  look_for("NVRTC", try_nvrtc);
  look_for("nvcc", try_nvcc);
  look_for("nvJitLink", [] { return version_and_place(nvjitlink()); });
  look_for("NVVM", [] { return version_and_place(nvvm()); });
  for (const ToolkitPart part : {ToolkitPart::libdevice, ToolkitPart::device_runtime,
                                 ToolkitPart::headers, ToolkitPart::crt, ToolkitPart::cccl}) {
    look_for(name_of(part), [&] { return require_in_toolkit(part).string(); });
  }
  look_for("CPU compiler", try_cpu_compiler);
  look_for("Cache", try_cache);
  if (const SharedStore* store = SharedStore::configured()) {
    look_for("Shared store", [&] { return store->probe(); });
  }
  return components;
}

}  // namespace kp
