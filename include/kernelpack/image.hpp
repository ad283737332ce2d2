#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/signature.hpp"
#include "kernelpack/source.hpp"
#include "kernelpack/target.hpp"

namespace kp {

/// Built code for one target, and what is known about it. Reading these fields compiles nothing.
struct Image {
  Target target;  ///< For a fatbin, the first of its targets.
  CodeType type = CodeType::cubin;
  std::string code;
  std::vector<KernelInfo> kernels;
  std::vector<VariableInfo> variables;
  /// The symbol of each name expression.
  std::map<std::string, std::string> lowered_names;
  /// The flags that the compiler really had, folders left out.
  std::vector<std::string> options;
  std::string compiler;  ///< "NVRTC 13.0". Empty for code built elsewhere.
  /// The PTX that a cubin was assembled from, if that is known. See `ptx()`.
  std::string listing;
  /// What a front end needs besides, under a key that begins with its name.
  std::map<std::string, std::string> attributes;

  /// Describes PTX, a cubin or a fatbin from anywhere, or what `save` wrote.
  /// `name` is for messages.
  static Image from_bytes(std::string_view bytes, std::string_view name = "the image");
  static Image from_file(const std::filesystem::path& file);

  /// Writes the code as a file that other tools read too, atomically. The description follows it
  /// in a trailer that they ignore, except in LTO-IR, which has no room for one.
  void save(const std::filesystem::path& file) const;

  /// The PTX that was really built: the code itself, or else the listing. Empty if there is none.
  std::string_view ptx() const { return type == CodeType::ptx ? code : listing; }

  /// Finds a kernel by plain name, qualified name, name expression or symbol. Overloads are told
  /// apart by their parameter types: "scale(float*)". Throws if none or several match.
  const KernelInfo& kernel(std::string_view name) const;

  /// Finds a variable in the same way.
  const VariableInfo& variable(std::string_view name) const;

  friend bool operator==(const Image&, const Image&) = default;
};

}  // namespace kp
