#pragma once

#include <forward_list>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "binding.hpp"
#include "kernelpack/numba.hpp"
#include "kernelpack/warp.hpp"
#include "record_checks.hpp"

namespace kp::python {

/// Python's `Kernel`: a name in a module, which is loaded on each device that launches it.
class NamedKernel {
 public:
  using Loaded = std::variant<Kernel, WarpKernel, NumbaKernel>;

  /// `place` is a module, and a name in it. With a `device`, it runs only there, and is loaded now.
  NamedKernel(std::pair<Module, std::string> place, std::optional<Pack> pack,
              std::optional<Device> device);

  const std::string& name() const { return name_; }
  const Module& module() const { return module_; }
  const std::optional<Pack>& pack() const { return pack_; }
  std::optional<Device> bound_device() const { return bound_device_; }

  /// Where it runs when no argument tells.
  Device default_device();

  /// Needs no GIL, and keeps nothing.
  Loaded load(Device device) const;

  /// The result lives as long as this does.
  const Loaded& on(Device device);

  /// For each parameter, whether the kernel may write to an array in it.
  const std::vector<bool>& written_parameters(Device device);

  RecordChecks& record_checks() { return record_checks_; }

  /// Whether it has been loaded somewhere, and is CUDA C++.
  bool is_known_to_take_pointers() const {
    return !loaded_.empty() && std::holds_alternative<Kernel>(loaded_.front().second);
  }

 private:
  std::vector<bool> find_written(const Loaded& loaded, Device device) const;

  Module module_;
  std::string name_;
  std::optional<Pack> pack_;
  std::optional<Device> bound_device_;
  std::optional<Device> best_device_;
  std::forward_list<std::pair<Device, Loaded>> loaded_;
  std::forward_list<std::pair<Device, std::vector<bool>>> written_;
  RecordChecks record_checks_;
};

}  // namespace kp::python
