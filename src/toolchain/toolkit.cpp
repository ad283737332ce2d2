#include "toolchain/toolkit.hpp"

#include <algorithm>
#include <string>

#include "system/home.hpp"
#include "system/process.hpp"
#include "system/processor/processor.hpp"
#include "system/text.hpp"
#include "toolchain/stand_in_layout.h"

namespace kp {
namespace {

struct PartRow {
  std::string_view name;
  /// Under a toolkit's root, and separated by spaces like the files. A `*` is this processor's.
  std::string_view folders;
  std::string_view files;
  std::string_view wheel;
};

constexpr std::string_view library_folders = "lib64 lib targets/*/lib lib/* nvvm/lib64";

/// In the order of ToolkitPart.
constexpr PartRow toolkit_parts[] = {
    {"NVRTC", library_folders, "libnvrtc.so.13 libnvrtc.so.12 libnvrtc.so.11.2",
     "nvidia-cuda-nvrtc"},
    {"nvJitLink", library_folders, "libnvJitLink.so.13 libnvJitLink.so.12", "nvidia-nvjitlink"},
    {"NVVM", library_folders, "libnvvm.so.4 libnvvm.so", "nvidia-nvvm"},
    {"libdevice", "nvvm/libdevice lib/nvidia-cuda-toolkit/libdevice", "libdevice.10.bc",
     "nvidia-nvvm"},
    {"libcudadevrt", library_folders, "libcudadevrt.a", "nvidia-cuda-runtime"},
    {"CUDA include folder", "include targets/*/include", "cuda_fp16.h", "nvidia-cuda-runtime"},
    {"CCCL", "include/cccl targets/*/include/cccl include targets/*/include", "cub/cub.cuh",
     "nvidia-cuda-cccl"},
    {"CUDA's crt headers", "include targets/*/include", "crt/host_defines.h", "nvidia-cuda-crt"},
    {"nvcc", "bin", "nvcc", "nvidia-cuda-nvcc"},
};

/// One root, or for CUDA 12's wheels one for each package.
using Toolkit = std::vector<fs::path>;

/// In descending order, so that newer versions come first.
std::vector<fs::path> subfolders(const fs::path& folder, std::string_view prefix) {
  std::vector<fs::path> found;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().filename().native().starts_with(prefix)) {
      found.push_back(entry.path());
    }
  }
  std::ranges::sort(found, std::greater());
  return found;
}

/// The `nvidia` packages of the Python environments that this process may be meant to use.
std::vector<fs::path> wheel_folders() {
  std::vector<fs::path> folders;
  for (const fs::path& root : installation_roots()) {
    folders.push_back(root / "nvidia");
    if (root.parent_path().native().ends_with("-packages")) {
      folders.push_back(root.parent_path() / "nvidia");
    }
  }
  std::vector<fs::path> prefixes;
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const auto prefix = environment(variable)) {
      prefixes.emplace_back(*prefix);
    }
  }
  if (const auto python = find_on_path("python3")) {
    prefixes.push_back(python->parent_path().parent_path());
  }
  if (const auto home = environment("HOME")) {
    prefixes.push_back(fs::path(*home) / ".local");
  }
  prefixes.emplace_back("/usr/local");
  for (const fs::path& prefix : prefixes) {
    for (const fs::path& python : subfolders(prefix / "lib", "python3")) {
      folders.push_back(python / "site-packages/nvidia");
      folders.push_back(python / "dist-packages/nvidia");
    }
  }
  return folders;
}

/// Offers `visit` each toolkit until it says that it is done. Most searches end at the first.
template <class Visit>
void visit_toolkits(Visit visit) {
  const auto visit_variable = [&](const char* name) {
    const auto root = environment(name);
    return root && visit(Toolkit{fs::absolute(*root)});
  };
  if (const auto only = environment("KERNELPACK_CUDA_PATH")) {
    std::ranges::any_of(split(*only, ':'), [&](std::string_view root) {
      return !root.empty() && visit(Toolkit{fs::absolute(root)});
    });
    return;
  }
  const auto visit_wheels = [&](const fs::path& nvidia) {
    return visit(Toolkit{nvidia / "cu13"}) || visit(subfolders(nvidia, ""));
  };
  const auto visit_path = [&] {
    std::error_code dangling;
    const auto nvcc = find_on_path("nvcc");
    return nvcc && visit(Toolkit{fs::canonical(*nvcc, dangling).parent_path().parent_path()});
  };
  std::ignore = visit_variable("CUDA_HOME") || visit_variable("CUDA_PATH") ||
                std::ranges::any_of(wheel_folders(), visit_wheels) ||
                visit_variable("CONDA_PREFIX") || visit(Toolkit{"/usr/local/cuda"}) ||
                visit(Toolkit{"/usr"}) || visit_path();
}

const PartRow& row_for(ToolkitPart part) {
  return toolkit_parts[static_cast<int>(part)];
}

std::vector<std::string> folders_of(ToolkitPart part) {
  std::vector<std::string> folders;
  for (const std::string_view folder : split(row_for(part).folders, ' ')) {
    if (!folder.starts_with("targets/")) {
      folders.push_back(replace_all(folder, "*", processor::own.multiarch));
      continue;
    }
    for (const std::string_view target : split(processor::own.toolkit_targets, ' ')) {
      folders.push_back(replace_all(folder, "*", target));
    }
  }
  return folders;
}

/// For a library its file, and for headers their folder.
std::optional<fs::path> find_in(const Toolkit& toolkit, ToolkitPart part) {
  const bool headers =
      part == ToolkitPart::headers || part == ToolkitPart::cccl || part == ToolkitPart::crt;
  const std::vector<std::string> folders = folders_of(part);
  for (const fs::path& root : toolkit) {
    if (is_file(root / "lib64" / KERNELPACK_ENGINE_FILE)) {
      continue;  // A replay's stand-ins.
    }
    for (const std::string& folder : folders) {
      // Searching the C library's folder for CCCL would put its headers before the CPU target's.
      if (part == ToolkitPart::cccl && is_file(root / folder / "stdio.h")) {
        continue;
      }
      for (const std::string_view file : split(row_for(part).files, ' ')) {
        if (is_file(root / folder / file)) {
          return headers ? root / folder : root / folder / file;
        }
      }
    }
  }
  return std::nullopt;
}

/// Goes by the name of NVRTC's built-ins, which has the version in it.
bool is_too_old(const Toolkit& toolkit) {
  const auto nvrtc = find_in(toolkit, ToolkitPart::nvrtc);
  if (!nvrtc || nvrtc->extension() == ".13") {
    return false;
  }
  constexpr int first_version = 112;
  for (int version = first_version; version < oldest_toolkit; ++version) {
    if (is_file(nvrtc->parent_path() / ("libnvrtc-builtins.so." + version_text(version)))) {
      return true;
    }
  }
  return false;
}

/// Empty if no toolkit has the part.
Toolkit toolkit_with(ToolkitPart part) {
  Toolkit found;
  visit_toolkits([&](const Toolkit& toolkit) {
    if (!find_in(toolkit, part)) {
      return false;
    }
    const bool usable = !is_too_old(toolkit);
    if (usable || found.empty()) {
      found = toolkit;
    }
    return usable;
  });
  return found;
}

}  // namespace

std::string version_text(int version) {
  return formatted("{}.{}", version / 10, version % 10);
}

std::string_view name_of(ToolkitPart part) {
  return row_for(part).name;
}

std::optional<fs::path> find_in_toolkit(ToolkitPart part) {
  return find_in(toolkit_with(part), part);
}

fs::path require_in_toolkit(ToolkitPart part) {
  if (auto found = find_in_toolkit(part)) {
    return *found;
  }
  fail(ErrorKind::not_found,
       "{} was not found in {}. Install a CUDA toolkit, or run `pip install {}`.", name_of(part),
       environment("KERNELPACK_CUDA_PATH")
           ? "KERNELPACK_CUDA_PATH"
           : "CUDA_HOME, NVIDIA's wheels, the conda prefix, /usr/local/cuda, /usr or PATH",
       row_for(part).wheel);
}

void require_recent(ToolkitPart part, const fs::path& file, int version) {
  if (version < oldest_toolkit) {
    fail(ErrorKind::unsupported,
         "{}{} is too old: kernelpack needs CUDA {} or later. Install a newer toolkit in the place "
         "of {}, or run `pip install --upgrade {}`.",
         name_of(part), version != 0 ? " " + version_text(version) : "",
         version_text(oldest_toolkit), file.string(), row_for(part).wheel);
  }
}

std::string describe_missing_headers(ToolkitPart compiler) {
  const Toolkit toolkit = toolkit_with(compiler);
  const bool cccl_is_among_system_headers =
      toolkit == Toolkit{"/usr"} && is_file("/usr/include/cub/cub.cuh");
  std::vector<std::string> names;
  std::vector<std::string> wheels;
  for (const ToolkitPart part : {ToolkitPart::headers, ToolkitPart::crt, ToolkitPart::cccl}) {
    if (!find_in(toolkit, part) && !(part == ToolkitPart::cccl && cccl_is_among_system_headers)) {
      names.emplace_back(name_of(part));
      wheels.emplace_back(row_for(part).wheel);
    }
  }
  if (names.empty()) {
    return "";
  }
  return formatted(
      "\nThe toolkit of {} is incomplete: it lacks {}. Install a whole one, or run `pip install "
      "{}`.",
      find_in(toolkit, compiler).value_or("").string(), enumerate(names), join(wheels, " "));
}

std::vector<fs::path> toolkit_include_folders() {
  const Toolkit toolkit = toolkit_with(ToolkitPart::nvrtc);
  std::vector<fs::path> folders;
  for (const ToolkitPart part : {ToolkitPart::headers, ToolkitPart::cccl}) {
    if (auto folder = find_in(toolkit, part)) {
      folders.push_back(std::move(*folder));
    }
  }
  if (toolkit.size() > 1) {
    for (const fs::path& package : toolkit) {
      folders.push_back(package / "include");
    }
  }
  return folders;
}

std::vector<fs::path> cccl_include_folders() {
  const auto folder = find_in_toolkit(ToolkitPart::cccl);
  return folder ? std::vector{*folder} : std::vector<fs::path>();
}

}  // namespace kp
