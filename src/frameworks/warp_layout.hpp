#pragma once

// The structs that Warp's kernels take, and the grids that they expect.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "frameworks/description.hpp"
#include "kernelpack/warp.hpp"

namespace kp::detail {

/// A `WarpLaunch` that borrows its parts, so that a launch from C allocates nothing.
struct WarpLaunchView {
  std::span<const std::int64_t> extents;
  const std::optional<Stream>& stream;
  std::optional<bool> tiled;

  static WarpLaunchView of(const WarpLaunch& launch) {
    return {launch.dim.extents, launch.stream, launch.tiled};
  }

  /// With `adjoints`, it is the backward kernel.
  void launch(const WarpKernel& kernel, std::span<const Value> arguments,
              const std::vector<Value>* adjoints = nullptr) const;
};

}  // namespace kp::detail

namespace kp::frameworks {

inline constexpr std::uint32_t warp_max_dimensions = 4;

/// `wp::array_t`.
struct WarpArray {
  const void* data = nullptr;
  const void* gradient = nullptr;
  std::array<std::int32_t, warp_max_dimensions> shape{};
  std::array<std::int32_t, warp_max_dimensions> strides{};
  std::uint16_t dimensions = 0;
  std::uint16_t flags = 0;
};

inline WarpArray array_at(const std::byte* bytes) {
  WarpArray array;
  std::memcpy(&array, bytes, sizeof array);
  return array;
}

/// The threads of one launch.
class WarpBounds {
 public:
  WarpBounds(const WarpDescription& kernel, const detail::WarpLaunchView& launch);
  /// Reads the `wp::launch_bounds_t` that Warp itself made.
  WarpBounds(const WarpDescription& kernel, const std::byte* bounds);

  bool empty() const { return threads_ == 0; }
  std::int64_t thread_count() const { return threads_; }
  std::int64_t block_count() const { return blocks(threads_, kernel_.block); }

  /// The `wp::launch_bounds_t`.
  Argument::Bytes bytes() const { return {bytes_.data(), size_}; }

  /// The grid and block for `WarpEntry::symbol`.
  LaunchConfig by_threads() const;

  /// Those for `WarpEntry::rows_symbol`, if the launch suits it.
  std::optional<LaunchConfig> by_rows() const;

  /// Those for `WarpEntry::sums_symbol`, if private copies of so many bytes are worth their while.
  std::optional<LaunchConfig> by_sums(std::int64_t bytes) const;

 private:
  void lay_out();

  const WarpDescription& kernel_;
  std::array<std::int32_t, warp_max_dimensions> shape_{1, 1, 1, 1};
  std::uint32_t dimensions_ = 0;
  std::int64_t threads_ = 1;
  alignas(8) std::array<std::byte, 32> bytes_{};
  std::size_t size_ = 0;
};

}  // namespace kp::frameworks
