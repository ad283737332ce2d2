#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "kernelpack/argument.hpp"
#include "kernelpack/device.hpp"
#include "kernelpack/signature.hpp"
#include "kernelpack/stream.hpp"

namespace kp {

namespace detail {
class LoadedKernel;
}

/// The extent of a grid, cluster or block. It is wide and signed, so that a launch can refuse a
/// count that overflowed or went negative.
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
  /// Blocks that run together and can reach each other's shared memory, from sm_90 on. The grid
  /// still counts blocks. By default it is the kernel's `__cluster_dims__`, if it has any.
  std::optional<Dim3> cluster = std::nullopt;
  /// The kernel may start before the previous one on its stream has ended. It must call
  /// `cudaGridDependencySynchronize()` before it touches what that one uses.
  bool programmatic = false;
  /// How much of a multiprocessor's shared memory to set aside, in percent. The rest is L1 cache.
  std::optional<int> shared_carveout = std::nullopt;

  /// A structured binding names the first five fields, however many follow them.
  template <std::size_t index>
  auto& get() {
    return std::get<index>(std::tie(grid, block, shared_bytes, stream, cooperative));
  }
  template <std::size_t index>
  const auto& get() const {
    return std::get<index>(std::tie(grid, block, shared_bytes, stream, cooperative));
  }
};

/// How much of a GPU a kernel can keep busy at once.
struct Occupancy {
  std::int64_t blocks_per_multiprocessor = 0;
  /// On the whole GPU, which is the largest grid of a cooperative launch.
  std::int64_t active_blocks = 0;
  /// On the whole GPU, if the launch has clusters.
  std::optional<std::int64_t> active_clusters;
  /// Of the warps that the GPU can hold, from 0 to 1.
  double fraction = 0;
};

/// What a block needs, for `Kernel::suggest_block`.
struct BlockNeeds {
  /// Its dynamic shared memory is `shared_bytes + threads * shared_bytes_per_thread`.
  std::size_t shared_bytes = 0;
  std::size_t shared_bytes_per_thread = 0;
  std::int64_t most_threads = 1024;
};

struct BlockSuggestion {
  std::int64_t block = 0;  ///< Threads.
  std::int64_t grid = 0;   ///< The fewest such blocks that fill the device.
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

  /// For the block, cluster and dynamic shared memory of `config`. Throws for the CPU.
  Occupancy occupancy(const LaunchConfig& config) const;

  /// The largest block that reaches the best occupancy.
  BlockSuggestion suggest_block(const BlockNeeds& needs = {}) const;

 private:
  friend class Module;
  explicit Kernel(std::shared_ptr<const detail::LoadedKernel> loaded);

  std::shared_ptr<const detail::LoadedKernel> loaded_;
};

}  // namespace kp

template <>
struct std::tuple_size<kp::LaunchConfig> : std::integral_constant<std::size_t, 5> {};

template <std::size_t index>
struct std::tuple_element<index, kp::LaunchConfig>
    : std::remove_reference<decltype(std::declval<kp::LaunchConfig&>().get<index>())> {};
