#pragma once

// The shapes of grids, clusters and blocks, as a launch checks and reports them.

#include <string>

#include "kernelpack/kernel.hpp"
#include "system/text.hpp"

namespace kp {

// CUDA's limits. The CPU keeps them too, so that a launch tested there works on a GPU.
inline constexpr Dim3 largest_grid(0x7fffffff, 65535, 65535);
inline constexpr Dim3 largest_block(1024, 1024, 64);

inline std::string shape_text(Dim3 shape) {
  return formatted("{},{},{}", shape.x, shape.y, shape.z);
}

constexpr bool is_same_shape(Dim3 one, Dim3 other) {
  return one.x == other.x && one.y == other.y && one.z == other.z;
}

constexpr std::int64_t volume_of(Dim3 shape) {
  return shape.x * shape.y * shape.z;
}

inline void require_whole_clusters(std::string_view kernel, Dim3 grid, Dim3 cluster) {
  if (grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0) {
    fail(ErrorKind::invalid_argument,
         "Cannot launch {} with a grid of {}: it counts blocks, and must be a multiple of the "
         "cluster, {}.",
         kernel, shape_text(grid), shape_text(cluster));
  }
}

}  // namespace kp
