#pragma once

// What the hosts of the packed kernels share. kernels/packed_plan.hpp says what those are.

#include <optional>

#include "array/kernels/packed_plan.hpp"
#include "array/walk.hpp"

namespace kp::arrays {

/// A grid's limit along y and z.
inline constexpr Index most_grid_layers = 65535;

/// Elements of `type` that a thread moves at once.
inline Index packet_width(Device device, ScalarType type) {
  return device.is_gpu() ? packet_bytes / static_cast<Index>(size_of(type)) : 1;
}

template <class Operation>
bool is_in(OperationSet set, Operation operation) {
  return (set >> static_cast<int>(operation) & 1) != 0;
}

/// The first `operands` of an elementwise walk, if each row of theirs is one value, or is
/// contiguous and aligned to `width` elements. The output's must be the latter. Numbers are left at
/// 0.
std::optional<PackedPlan> packed_plan(const Walk& walk, int operands, Index width);

/// Gives each block `span` columns of `block_rows` rows, and returns the grid.
Dim3 cut_into_blocks(PackedPlan& plan, Index span, Index block_rows);

}  // namespace kp::arrays
