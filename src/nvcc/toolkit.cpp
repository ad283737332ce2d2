#include "nvcc/toolkit.hpp"

#include <algorithm>

#include "kernelpack/diagnostics.hpp"
#include "nvcc/host_tools.hpp"
#include "system/home.hpp"
#include "system/text.hpp"
#include "toolchain/toolkit.hpp"

namespace kp::nvcc {
namespace {

/// How their names begin.
constexpr std::string_view nvidia_libraries =
    "cublas cudnn cudss curand cufft cufile cupti cusolver cusparse cutensor nccl npp nvblas "
    "nvfatbin nvidia-ml "
    "nvinfer nvJitLink nvjpeg nvptxcompiler nvrtc nvshmem nvvm";

constexpr std::string_view architectures = "75 80 86 87 88 89 90 100 103 110 120 121";

constexpr std::string_view help =
    "Build whole CUDA programs for the CPU.\n\n"
    "usage: kernelpack nvcc NVCC_ARGUMENTS...\n\n"
    "It takes nvcc's arguments, and besides:\n"
    "  --cpu-checked      Report out-of-bounds accesses in kernels.\n"
    "  --cpu-races        Report those, data races and reads of uninitialised shared memory.\n"
    "  --cpu-form simple  Run one thread at a time.\n"
    "  --print-toolkit    Print the folder to give a build that asks where CUDA is.\n";

bool has_nvidia_headers(const std::string& folder) {
  return is_file(fs::path(folder) / "crt/host_defines.h") &&
         is_file(fs::path(folder) / "cuda_runtime_api.h");
}

/// The system's own folders, where Debian puts NVIDIA's libraries, are searched after ours anyway.
bool has_nvidia_libraries(const std::string& folder) {
  return is_file(fs::path(folder) / "libcudart_static.a") ||
         (fs::path(folder).filename() == "stubs" && is_file(fs::path(folder) / "libcuda.so"));
}

bool has_library(const std::string& name) {
  const fs::path folder = toolkit_folder() / "lib64";
  return is_file(folder / ("lib" + name + ".so")) || is_file(folder / ("lib" + name + ".a"));
}

std::string list_architectures(std::string_view prefix) {
  std::string text;
  for (const std::string_view number : split(architectures, ' ')) {
    text += formatted("{}_{}\n", prefix, number);
  }
  return text;
}

}  // namespace

const fs::path& toolkit_folder() {
  static const fs::path folder = [] {
    const std::optional<fs::path> compiler = find_cpu_worker();
    if (!compiler) {
      fail(ErrorKind::not_found, "Cannot build for the CPU: {}", explain_missing_cpu_worker());
    }
    return fs::absolute(compiler->parent_path() / "cpu").lexically_normal();
  }();
  return folder;
}

std::vector<std::string> toolkit_include_flags() {
  std::vector<std::string> flags = {"-isystem", toolkit_folder() / "include"};
  for (const fs::path& folder : cccl_include_folders()) {
    flags.insert(flags.end(), {"-isystem", folder});
  }
  return flags;
}

void keep_nvidia_out(Invocation& invocation) {
  // Ours pass these tests too, and are searched in any case.
  std::erase_if(invocation.options.include_folders, has_nvidia_headers);
  std::erase_if(invocation.options.system_include_folders, has_nvidia_headers);
  std::erase_if(invocation.library_folders, has_nvidia_libraries);

  for (const std::string& library : invocation.libraries) {
    const auto is_named = [&](std::string_view name) { return library.starts_with(name); };
    if (invocation.phase >= Phase::link &&
        std::ranges::any_of(split(nvidia_libraries, ' '), is_named) && !has_library(library)) {
      fail(ErrorKind::unsupported,
           "The CPU target does not have the library {}. It has the runtime, cuBLAS, cuRAND, NVTX, "
           "Thrust and CUB.",
           library);
    }
  }
}

std::string answer(Query query) {
  switch (query) {
    case Query::version:
      // Build systems know the compiler by the last two lines.
      return formatted(
          "kernelpack {} builds CUDA programs for the CPU. It is not NVIDIA's, and stands in for\n"
          "nvcc: NVIDIA (R) Cuda compiler driver\n"
          "Cuda compilation tools, release 13.0, V13.0.0\n",
          version());
    case Query::toolkit:
      return toolkit_folder().native() + "\n";
    case Query::real_architectures:
      return list_architectures("sm");
    case Query::virtual_architectures:
      return list_architectures("compute");
    default:
      return std::string(help);
  }
}

std::string library_folder_flag() {
  return "-L" + (toolkit_folder() / "lib64").native();
}

std::string describe_settings() {
  const fs::path& top = toolkit_folder();
  std::vector<std::string> cccl;
  for (const fs::path& folder : cccl_include_folders()) {
    cccl.insert(cccl.end(), {"-isystem", folder});
  }
  return formatted(
      "#$ TOP={}\n#$ NVVMIR_LIBRARY_DIR={}\n#$ PATH={}\n#$ INCLUDES={}\n#$ SYSTEM_INCLUDES={}\n"
      "#$ LIBRARIES={}\n#$ __CUDA_ARCH__=800 -arch compute_80\n",
      top.native(), (top / "nvvm/libdevice").native(), environment("PATH").value_or(""),
      as_command({"-I" + (top / "include").native()}), as_command(cccl),
      as_command({library_folder_flag()}));
}

}  // namespace kp::nvcc
