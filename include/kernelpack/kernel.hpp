#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "kernelpack/argument.hpp"
#include "kernelpack/device.hpp"
#include "kernelpack/signature.hpp"
#include "kernelpack/stream.hpp"

namespace kp {

namespace detail {
class LoadedKernel;
}

/// The extent of a grid or block. It is wide and signed, so that a launch can refuse a count that
/// overflowed or went negative.
struct Dim3 {
  std::int64_t x = 1;
  std::int64_t y = 1;
  std::int64_t z = 1;

  constexpr Dim3() = default;

  template <std::integral X, std::integral Y = int, std::integral Z = int>
  constexpr Dim3(X x, Y y = 1, Z z = 1)
      : x(static_cast<std::int64_t>(x)),
        y(static_cast<std::int64_t>(y)),
        z(static_cast<std::int64_t>(z)) {}
};

/// How many blocks of `block` threads cover `threads`.
constexpr std::int64_t blocks(std::int64_t threads, std::int64_t block) {
  return block > 0 ? (threads + block - 1) / block : 0;
}

struct LaunchConfig {
  Dim3 grid;
  Dim3 block;
  /// Dynamic shared memory. More than 48 KiB is asked of the device for you.
  std::size_t shared_bytes = 0;
  /// By default, the device's default stream.
  std::optional<Stream> stream;
  /// All blocks run at once, so that the grid may synchronise.
  bool cooperative = false;
};

/// A kernel that is loaded on a device. It keeps its code alive, and any thread may launch it.
class Kernel {
 public:
  Device device() const;
  const KernelInfo& info() const;
  /// The target of the image that was chosen.
  Target target() const;
  /// The `CUfunction`; null on the CPU.
  void* handle() const;

  /// Checks the configuration and each argument against the signature, then queues the kernel.
  template <class... Arguments>
  void launch(const LaunchConfig& config, Arguments&&... arguments) const {
    const std::array<Argument, sizeof...(Arguments)> described{Argument::of(arguments)...};
    launch_with(config, described);
  }

  /// Like `launch`, for arguments that are only known at run time.
  void launch_with(const LaunchConfig& config, std::span<const Argument> arguments) const;

 private:
  friend class Module;
  explicit Kernel(std::shared_ptr<const detail::LoadedKernel> loaded);

  std::shared_ptr<const detail::LoadedKernel> loaded_;
};

}  // namespace kp
