#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernelpack/buffer.hpp"
#include "kernelpack/strided_view.hpp"

namespace kp {

struct TensorMapOptions {
  /// Shuffles the 16-byte pieces of a box in shared memory, within spans of 32, 64 or 128 bytes.
  int swizzle = 0;
  /// Has the L2 cache fetch 64, 128 or 256 bytes at a time.
  int l2_promotion = 0;
  /// A copy takes every so-manyth element along each dimension. Empty means all of them.
  std::vector<std::int64_t> element_strides = {};
  /// Elements outside the array load as NaN, and not as zero.
  bool nan_fill = false;
  /// Elements of float32 are rounded to TensorFloat-32 as they load.
  bool tf32 = false;
  /// Promises that no kernel stores through the map, which its signature cannot tell.
  bool read_only = false;
};

/// Describes an array to the bulk copies of sm_90 and later, for a kernel's
/// `const __grid_constant__ CUtensorMap` parameter. One copy moves one box of the array.
///
/// Shapes are in the array's order, with the contiguous dimension last. A kernel gives its
/// coordinates the other way round.
class TensorMap {
 public:
  static constexpr std::size_t size = 128;

  /// `owner`, if any, is kept for as long as this is. Throws, naming the rule, if a GPU cannot copy
  /// such boxes of this array.
  TensorMap(const StridedView& array, const std::vector<std::int64_t>& box,
            const TensorMapOptions& options = {}, std::shared_ptr<void> owner = nullptr);

  /// Takes `buffer` for a row-major array of `shape`, and keeps it alive.
  template <class T>
  TensorMap(Buffer<T>& buffer, const std::vector<std::int64_t>& shape,
            const std::vector<std::int64_t>& box, const TensorMapOptions& options = {})
      : TensorMap(strided_view(buffer, shape), box, options, std::make_shared<Buffer<T>>(buffer)) {}

  /// A const Buffer needs `read_only`.
  template <class T>
  TensorMap(const Buffer<T>& buffer, const std::vector<std::int64_t>& shape,
            const std::vector<std::int64_t>& box, const TensorMapOptions& options = {})
      : TensorMap(strided_view(buffer, shape), box, options, std::make_shared<Buffer<T>>(buffer)) {}

  Device device() const;
  const StridedView& array() const;
  const std::vector<std::int64_t>& box() const;
  const TensorMapOptions& options() const;
  /// What one copy moves, and so what its barrier must expect.
  std::size_t box_bytes() const;

  /// The `CUtensorMap`, for a kernel that reads it from memory. That keeps nothing alive.
  std::span<const std::byte, size> bytes() const;

  Argument kernel_argument() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace kp
