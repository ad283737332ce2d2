#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernelpack/kernel.hpp"

namespace kp {

/// As an extent of a tile: one block, or one cluster, takes all of that axis. As an extent of a
/// `max_size`: there is no limit.
inline constexpr std::int64_t whole_axis = std::numeric_limits<std::int64_t>::max();

/// One way to compile and launch a kernel. All variants of a kernel have one signature, and give
/// the same results for every size that they take.
struct Variant {
  /// Letters, digits and any of `_-+=.,`.
  std::string name;
  /// "NAME" or "NAME=VALUE". They take the place of the module's own macros of those names.
  std::vector<std::string> defines;
  /// {"float", "32"} stands for `kernel<float, 32>`.
  std::vector<std::string> template_arguments;

  Dim3 block;
  /// How much of the problem one block takes, so that the grid is `ceil(size / tile)` on each axis.
  /// By default, the block.
  std::optional<Dim3> tile;
  /// Dynamic shared memory.
  std::size_t shared_bytes = 0;
  /// A variant with a cluster is built only for sm_90 and later. It takes only sizes whose grid is
  /// a whole number of clusters.
  std::optional<Dim3> cluster;

  /// It takes only sizes that are a multiple of this on each axis, and at most `max_size`.
  Dim3 size_multiple;
  Dim3 max_size{whole_axis, whole_axis, whole_axis};

  /// The `__global__` function, if that is not named as the kernel whose variant this is.
  std::string kernel;
};

/// Variants by their kernel's name, or by "MODULE/KERNEL". Each list has its default first.
using VariantLists = std::map<std::string, std::vector<Variant>>;

}  // namespace kp
