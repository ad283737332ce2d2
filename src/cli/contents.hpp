#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "kernelpack/pack.hpp"
#include "system/file.hpp"

namespace kp::cli {

/// The modules of a file: a pack, or loose code, which is one module named after its stem.
class Contents {
 public:
  explicit Contents(const fs::path& file);

  /// Empty for loose code.
  const std::optional<Pack>& pack() const { return pack_; }
  const Pack& required_pack() const;

  std::vector<std::string> module_names() const;
  /// For loose code, any name will do.
  std::vector<Image> images(const std::string& module) const;

  /// That of `--device`, or else the best that there is code for.
  Device chosen_device(const Arguments& arguments) const;
  /// The module that has the kernel, and the kernel's name within it.
  std::pair<Module, std::string> locate_kernel(const std::string& name) const;

 private:
  fs::path file_;
  std::optional<Pack> pack_;
  std::vector<Image> loose_;
};

}  // namespace kp::cli
