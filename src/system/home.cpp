#include "system/home.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>

#include "kernelpack/diagnostics.hpp"
#include "system/process.hpp"
#include "system/text.hpp"

// Defined, in the user's program, by kernelpack/detail/home.hpp.
extern "C" [[gnu::weak]] const char* const kernelpack_home_hint;

namespace kp {
namespace {

constexpr std::string_view gpu_worker_file = "bin/kernelpack";
constexpr std::string_view cpu_worker_file = "libexec/kernelpack/kernelpack-cpu-compiler";

std::atomic<bool> is_own_gpu_worker = false;

/// The executable or shared library that this code is in.
fs::path own_binary() {
  Dl_info info{};
  void* map = nullptr;
  ::dladdr1(&is_own_gpu_worker, &info, &map, RTLD_DL_LINKMAP);
  const char* library = map != nullptr ? static_cast<link_map*>(map)->l_name : "";
  std::error_code unknown;
  return fs::canonical(*library != '\0' ? library : "/proc/self/exe", unknown);
}

void add_roots_around(const fs::path& binary, std::vector<fs::path>& roots) {
  const fs::path folder = binary.parent_path();
  if (folder.filename() == "bin" || folder.filename() == "lib" || folder.filename() == "lib64") {
    roots.push_back(folder.parent_path());
  } else if (!folder.empty()) {
    roots.push_back(folder);
  }
}

}  // namespace

std::vector<fs::path> installation_roots() {
  if (const auto home = environment("KERNELPACK_HOME")) {
    return {fs::absolute(*home)};
  }
  std::vector<fs::path> roots;
  add_roots_around(own_binary(), roots);
  if (&kernelpack_home_hint != nullptr) {
    roots.emplace_back(kernelpack_home_hint);
  }
  if (const auto program = is_own_gpu_worker ? std::nullopt : find_on_path("kernelpack")) {
    std::error_code unknown;
    add_roots_around(fs::canonical(*program, unknown), roots);
  }
  return roots;
}

std::optional<fs::path> find_installed(const fs::path& relative) {
  for (const fs::path& root : installation_roots()) {
    std::error_code absent;
    if (fs::exists(root / relative, absent)) {
      return root / relative;
    }
  }
  return std::nullopt;
}

std::optional<fs::path> find_gpu_worker() {
  return is_own_gpu_worker ? "/proc/self/exe" : find_installed(gpu_worker_file);
}

std::optional<fs::path> find_cpu_worker() {
  for (const fs::path& root : installation_roots()) {
    // pip may upgrade one wheel and not the other, and a worker serves only its own version.
    const fs::path wheel = (root / "").parent_path().parent_path() / "kernelpack_cpu" / version();
    for (const fs::path& folder : {root, wheel}) {
      if (is_file(folder / cpu_worker_file)) {
        return folder / cpu_worker_file;
      }
    }
  }
  return std::nullopt;
}

std::string explain_missing_gpu_worker() {
  return formatted(
      "{} was not found. Set KERNELPACK_HOME to a kernelpack installation that has it.",
      gpu_worker_file);
}

std::string explain_missing_cpu_worker() {
  return note_on_omitted_cpu_compiler().value_or(
      formatted("The CPU compiler was not found. Run `pip install 'kernelpack[cpu]=={}'`, or set "
                "KERNELPACK_HOME to a kernelpack installation that has {}.",
                version(), cpu_worker_file));
}

std::optional<std::string> note_on_omitted_cpu_compiler() {
  const auto note = find_installed("libexec/kernelpack/no-cpu-compiler.txt");
  return note ? read_file_if_present(*note) : std::nullopt;
}

void serve_as_own_gpu_worker() {
  is_own_gpu_worker = true;
}

}  // namespace kp
