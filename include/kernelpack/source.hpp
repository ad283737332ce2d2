#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace kp {

/// The language or container of some code. These values are stored in packs, so they never change.
enum class CodeType : std::uint8_t {
  cuda,           ///< CUDA C++: `.cu`.
  ptx,            ///< `.ptx`.
  nvvm,           ///< NVVM IR, as text or bitcode: `.ll`, `.bc`.
  cubin,          ///< `.cubin`.
  ltoir,          ///< Input for link-time optimisation: `.ltoir`.
  fatbin,         ///< Code for several GPU targets: `.fatbin`.
  object,         ///< A host object with device code in it: `.o`.
  library,        ///< An archive of such objects: `.a`.
  shared_object,  ///< Code for the CPU target: `.so`.
};

/// The enumerator's own name: "cubin".
std::string_view name_of(CodeType type);

/// The usual file name extension, with its dot.
std::string_view extension_of(CodeType type);

/// The type that a file's extension stands for.
std::optional<CodeType> code_type_of(const std::filesystem::path& file);

/// One input of a compiler or linker.
struct Source {
  std::string code;                ///< Text or bytes.
  std::string name = "source.cu";  ///< What messages and `__FILE__` call it.
  CodeType type = CodeType::cuda;
  /// Where `#include "..."` looks first. Empty for nowhere.
  std::filesystem::path folder;
  /// Headers held in memory, by the name that `#include` gives. They come before any file.
  std::map<std::string, std::string> headers;

  /// Reads a file. Its extension gives the type; an unknown one means CUDA C++.
  static Source from_file(const std::filesystem::path& file);
};

}  // namespace kp
