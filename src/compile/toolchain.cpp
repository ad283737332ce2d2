#include "kernelpack/toolchain.hpp"

#include <functional>

#include "core/text.hpp"
#include "kernelpack/build.hpp"
#include "kernelpack/device.hpp"
#include "runtime/cuda/driver.hpp"
#include "store/disk_cache.hpp"
#include "store/shared_store.hpp"
#include "toolchain/home.hpp"
#include "toolchain/libraries.hpp"
#include "toolchain/toolkit.hpp"

namespace kp {
namespace {

/// Compiles a kernel, since a CPU compiler that is there may still lack its libraries.
std::string try_cpu_compiler() {
  const Request request{.inputs = {{.code = "__global__ void nothing() {}"}}};
  const std::string compiler = build(request, {.cache = {.enabled = false}}).image.compiler;
  return formatted("{}, {}", compiler, find_cpu_compiler().value_or("").string());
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

template <class Library>
std::string version_and_place(const Library& api) {
  return formatted("{}, {}", version_text(api.version()), api.library.path());
}

}  // namespace

std::string_view name_of(CompilerBackend backend) {
  constexpr std::string_view names[] = {"NVRTC", "NVVM", "nvJitLink", "driver", "Clang"};
  return names[static_cast<int>(backend)];
}

std::vector<Component> survey_toolchain() {
  std::vector<Component> components;
  const auto look_for = [&](std::string_view name, const std::function<std::string()>& find) {
    try {
      components.push_back({std::string(name), true, find()});
    } catch (const Error& error) {
      components.push_back({std::string(name), false, error.what()});
    }
  };
  look_for("Driver", [] {
    return formatted("CUDA {}, {}", cuda::driver().version(), cuda::driver().library.path());
  });
  for (const Device device : Device::all()) {
    look_for(device.id(),
             [&] { return formatted("{}, target {}", device.name(), device.target().name()); });
  }
  look_for("NVRTC", [] { return version_and_place(nvrtc()); });
  look_for("nvJitLink", [] { return version_and_place(nvjitlink()); });
  look_for("NVVM", [] { return version_and_place(nvvm()); });
  for (const ToolkitPart part : {ToolkitPart::libdevice, ToolkitPart::device_runtime,
                                 ToolkitPart::headers, ToolkitPart::cccl}) {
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
