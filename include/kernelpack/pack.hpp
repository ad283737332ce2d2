#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/module.hpp"
#include "kernelpack/signing.hpp"

namespace kp {

class TunedKernel;

namespace detail {
class PackState;
}

/// A read-only `.kpk` file of modules and recordings. Only the parts that are used are read, and
/// each is checked against its digest first. Copies refer to the same pack, and share its modules.
/// Any thread may use it.
class Pack {
 public:
  static Pack open(const std::filesystem::path& file);

  /// Uses `bytes` in place, so they must outlive the pack and its modules. `name` is for messages.
  static Pack from_memory(std::span<const std::byte> bytes, std::string name = "the pack");

  /// These throw unless the pack is signed with `key`. Nothing that differs from what was signed is
  /// then ever loaded from it, even if the file changes later.
  static Pack open(const std::filesystem::path& file, const PublicKey& key);
  static Pack from_memory(std::span<const std::byte> bytes, const PublicKey& key,
                          std::string name = "the pack");

  /// The file's path, or the name that was given.
  const std::string& name() const;

  /// In sorted order.
  std::vector<std::string> module_names() const;
  bool has_module(std::string_view name) const;
  Module module(std::string_view name) const;

  /// What a module was built for.
  std::vector<Target> targets(std::string_view module) const;

  /// A module's image for exactly `target`.
  Image image(std::string_view module, Target target) const;

  /// Finds a kernel in whichever module has it. If several do, say which: "physics/step".
  Kernel kernel(std::string_view name, Device device) const;

  /// Finds a kernel that was built with variants, in the same way. See kernelpack/tuning.hpp.
  TunedKernel tuned_kernel(std::string_view name, Device device) const;

  /// Checks every byte of the pack, and throws at the first fault.
  void verify() const;

 private:
  friend class detail::PackState;
  explicit Pack(std::shared_ptr<detail::PackState> state);

  std::shared_ptr<detail::PackState> state_;
};

}  // namespace kp
