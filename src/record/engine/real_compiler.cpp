#include "record/engine/real_compiler.hpp"

#include "record/engine/settings.hpp"
#include "system/loader.hpp"
#include "system/process.hpp"
#include "system/text.hpp"
#include "toolchain/stand_in_layout.h"

namespace kp::record {
namespace {

bool is_real_compiler(const fs::path& file) {
  std::error_code absent;
  const fs::path root = fs::canonical(file, absent).parent_path().parent_path();
  return is_file(file) && !is_file(root / "lib64" / KERNELPACK_ENGINE_FILE);
}

std::optional<fs::path> real_compiler_at(fs::path file) {
  if (file.filename() == "libnvvm.so.4" && !is_file(file)) {
    file.replace_filename("libnvvm.so");  // As CUDA 12's wheel has it.
  }
  return is_real_compiler(file) ? std::optional(fs::canonical(file)) : std::nullopt;
}

/// Where the code in this process would find NVIDIA's libraries: in wheels beside its own Python
/// packages, or by the loader's search.
std::vector<fs::path> application_library_folders() {
  std::vector<fs::path> folders;
  for (const std::string& name : loaded_libraries()) {
    if (const std::size_t at = name.rfind("-packages/"); at != std::string::npos) {
      for (const char* wheel :
           {"cu13/lib", "cuda_nvrtc/lib", "nvjitlink/lib", "cuda_nvcc/nvvm/lib64"}) {
        folders.emplace_back(name.substr(0, at) + "-packages/nvidia/" + wheel);
      }
    }
  }

  const std::vector<fs::path> searched = loader_search_folders();
  folders.insert(folders.end(), searched.begin(), searched.end());
  return folders;
}

/// The host's programs go by the name that they are called by, so a link to one is not followed.
fs::path find_host_program(const Compiler& compiler, const fs::path& hint) {
  if (hint.has_parent_path() && is_real_compiler(hint)) {
    return fs::absolute(hint);
  }
  for (const fs::path& name : {hint.filename(), fs::path(compiler.file_name)}) {
    for (const fs::path& file : find_on_path(name.native(), environment("PATH").value_or(""))) {
      if (find_program(name) == &compiler && is_real_compiler(file)) {
        return fs::absolute(file);
      }
    }
  }
  fail(ErrorKind::not_found, "{} was not found on PATH.", compiler.file_name);
}

std::vector<fs::path> places_to_look(const Compiler& compiler) {
  const Tool& tool = *compiler.tool;
  std::vector<fs::path> places;
  if (tool.is_program()) {
    places = find_on_path(compiler.file_name, environment("PATH").value_or(""));
  } else {
    for (const fs::path& folder : application_library_folders()) {
      places.push_back(folder / compiler.file_name);
    }
  }

  // The toolkit's may be of another version, and so have another name.
  if (const auto in_toolkit = tool.part ? find_in_toolkit(*tool.part) : std::nullopt) {
    places.push_back(in_toolkit->parent_path() / compiler.file_name);
  }
  return places;
}

}  // namespace

fs::path find_real_compiler(const Compiler& compiler, const fs::path& hint) {
  if (compiler.tool->is_of_host) {
    return find_host_program(compiler, hint);
  }

  const std::string_view stem = compiler.file_name.substr(0, compiler.file_name.find('.'));
  if (hint.has_parent_path() && hint.filename().native().starts_with(stem)) {
    if (const auto meant = real_compiler_at(hint)) {
      return *meant;
    }
  }

  // A stand-in that was loaded before the application named a library has no path of it.
  if (const auto& session = settings().session) {
    if (const auto named = real_compiler_at(session->loaded() / compiler.file_name)) {
      return *named;
    }
  }

  for (const fs::path& place : places_to_look(compiler)) {
    if (const auto found = real_compiler_at(place)) {
      return *found;
    }
  }
  fail(ErrorKind::not_found, "{} was not found. Set CUDA_HOME to a toolkit that has it.",
       compiler.file_name);
}

}  // namespace kp::record
