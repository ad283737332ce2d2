#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "kernelpack/pack.hpp"
#include "pack/archive.hpp"

namespace kp::detail {

/// What the copies of a Pack share.
class PackState {
 public:
  explicit PackState(Archive archive)
      : archive_(std::make_shared<const Archive>(std::move(archive))) {}

  static Pack make(Archive archive) {
    return Pack(std::make_shared<PackState>(std::move(archive)));
  }
  static PackState& of(const Pack& pack) { return *pack.state_; }

  const std::shared_ptr<const Archive>& archive() const { return archive_; }

  /// The same module each time, so that its kernels share its variables.
  Module module(std::string_view name);

  /// The module that `Pack::kernel` looks in, and the name that it looks for there.
  std::pair<Module, std::string> locate_kernel(std::string_view name);

 private:
  std::shared_ptr<const Archive> archive_;
  std::mutex mutex_;
  std::map<std::string, Module, std::less<>> modules_;
};

}  // namespace kp::detail
