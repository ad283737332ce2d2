#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/pack.hpp"
#include "kernelpack/value.hpp"

namespace kp {

/// A Numba kernel, from a pack, on one GPU. It needs neither Numba nor Python.
/// Any thread may launch it.
class NumbaKernel {
 public:
  /// `name` is the Python function's, or "module/name". Throws for the CPU.
  NumbaKernel(const Pack& pack, std::string_view name, Device device);
  NumbaKernel(const Module& module, std::string_view name, Device device);

  Device device() const;

  /// "saxpy(a: float32, x: array[float32], y: array[float32])", for its first signature.
  std::string declaration() const;
  /// One for each signature.
  std::vector<std::string> declarations() const;

  /// Checks each argument against the signature that suits them best, then queues the kernel. One
  /// that synchronises its grid is launched cooperatively.
  template <class... Arguments>
  void launch(const LaunchConfig& config, Arguments&&... arguments) const {
    const std::array<Value, sizeof...(Arguments)> values{Value(arguments)...};
    launch_with(config, values);
  }

  /// Like `launch`, for arguments that are only known at run time.
  void launch_with(const LaunchConfig& config, std::span<const Value> arguments) const;

  /// As for a `Kernel`. With several signatures, these answer for the most demanding.
  Occupancy occupancy(const LaunchConfig& config) const;
  BlockSuggestion suggest_block(const BlockNeeds& needs = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace kp
