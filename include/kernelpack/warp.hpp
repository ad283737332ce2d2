#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/pack.hpp"
#include "kernelpack/value.hpp"

namespace kp {

namespace detail {
struct WarpLaunchView;
}

/// The `dim` of `wp.launch`: one to four extents.
struct WarpDim {
  std::vector<std::int64_t> extents;

  WarpDim() = default;

  template <std::integral... Extents>
  WarpDim(Extents... values) : extents{static_cast<std::int64_t>(values)...} {}
};

struct WarpLaunch {
  WarpDim dim;
  /// By default, the device's default stream.
  std::optional<Stream> stream;
  /// Whether `dim` counts blocks, as for `wp.launch_tiled`, and not threads. By default it does
  /// for a kernel that works on whole tiles, unless `dim` already ends in an extent for the block
  /// that `wp.tid()` does not read.
  std::optional<bool> tiled;
};

/// A kernel of NVIDIA Warp, from a pack, on one device. It needs neither Warp nor Python.
/// Any thread may launch it.
class WarpKernel {
 public:
  /// `name` is the Python function's, or "module/name". It stands for all the overloads of a
  /// generic kernel, and a launch picks by its arguments; "scale(array[float32], float32)" is one.
  WarpKernel(const Pack& pack, std::string_view name, Device device);
  WarpKernel(const Module& module, std::string_view name, Device device);

  Device device() const;

  /// "saxpy(a: float32, x: array[float32], y: array[float32])", for each overload.
  std::vector<std::string> declarations() const;

  /// The kinds of Warp's run-time objects that the kernel uses: "mesh", "volume". Only Warp can
  /// make those. Pass the `id` of one that lives on this device.
  std::vector<std::string> runtime_objects() const;

  /// Checks each argument against the signature, then queues the kernel.
  template <class... Arguments>
  void launch(const WarpLaunch& config, Arguments&&... arguments) const {
    const std::array<Value, sizeof...(Arguments)> values{Value(arguments)...};
    launch_with(config, values);
  }

  /// Like `launch`, for arguments that are only known at run time.
  void launch_with(const WarpLaunch& config, std::span<const Value> arguments) const;

  /// Runs the backward kernel. Each argument has an adjoint, which is `{}` where none is wanted.
  /// Gradients are added to the inputs' adjoints.
  void backward(const WarpLaunch& config, const std::vector<Value>& arguments,
                const std::vector<Value>& adjoints) const;

 private:
  friend struct detail::WarpLaunchView;

  class State;
  std::shared_ptr<const State> state_;
};

}  // namespace kp
