#include "compile/compiler_identity.hpp"

#include <algorithm>
#include <fstream>

#include "compile/nvrtc/standard_headers.hpp"
#include "system/home.hpp"
#include "toolchain/nvcc.hpp"
#include "toolchain/toolkit.hpp"

namespace kp {
namespace {

/// A binary's size and its first and last pages, which hold its build id and its section table.
void add_binary(Hasher& hasher, const std::optional<fs::path>& path) {
  if (!path || !is_file(*path)) {
    hasher.add("none");
    return;
  }
  const InputFile file(*path);
  const std::uint64_t sample = std::min<std::uint64_t>(file.size(), 4096);
  hasher.add(file.size()).add(file.read(0, sample)).add(file.read(file.size() - sample, sample));
}

/// Asks the kernel module, which always has the version of the driver's library.
void add_driver(Hasher& hasher) {
  std::ifstream report("/proc/driver/nvidia/version");
  std::string line;
  std::getline(report, line);
  hasher.add(line);
}

bool has_input(const Request& request, CodeType type) {
  return std::ranges::count(request.inputs, type, &Source::type) > 0;
}

}  // namespace

std::optional<Digest> cpu_compiler_identity(const Request& /*request*/) {
  const auto compiler = find_cpu_worker();
  if (!compiler) {
    return std::nullopt;
  }

  Hasher hasher;
  add_binary(hasher, compiler);
  add_binary(hasher, compiler->parent_path() / "cpu-compiler.stamp");
  return hasher.finish();
}

std::optional<Digest> gpu_compiler_identity(const Request& request) {
  Hasher hasher;

  // The inputs of generated source are not known yet, and are taken to be CUDA C++.
  const auto compiler = find_in_toolkit(ToolkitPart::nvrtc);
  const auto linker = find_in_toolkit(ToolkitPart::nvjitlink);
  const bool by_driver = request.options.linker ? request.options.linker == "driver" : !linker;
  if (request.inputs.empty() || has_input(request, CodeType::cuda)) {
    if (!compiler && !find_in_toolkit(ToolkitPart::nvcc)) {
      return std::nullopt;
    }
    add_binary(hasher, compiler);
    hasher.add(standard_headers_digest().view());
  } else if (!linker && !request.options.linker) {
    return std::nullopt;
  }
  if (has_input(request, CodeType::nvvm)) {
    const auto nvvm = find_in_toolkit(ToolkitPart::nvvm);
    if (!nvvm) {
      return std::nullopt;
    }
    add_binary(hasher, nvvm);
  }
  if (by_driver) {
    add_driver(hasher);
  } else {
    add_binary(hasher, linker);
  }
  return hasher.finish();
}

std::optional<Digest> nvcc_identity(const NvccTools& tools) {
  if (!is_file(tools.program) || !is_file(tools.host_compiler)) {
    return std::nullopt;
  }
  Hasher hasher;
  add_binary(hasher, tools.program);
  add_binary(hasher, tools.host_compiler);
  for (const fs::path& program : programs_behind(tools.program)) {
    add_binary(hasher, program);
  }
  return hasher.finish();
}

}  // namespace kp
