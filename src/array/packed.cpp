#include "array/packed.hpp"

#include <cstdint>
#include <limits>

namespace kp::arrays {
namespace {

bool has_aligned_rows(const Access& access, Index width) {
  const std::size_t bytes = width * size_of(static_cast<ScalarType>(access.storage));
  return access.column_stride == 1 && reinterpret_cast<std::uintptr_t>(access.data) % bytes == 0 &&
         access.row_strides[0] % width == 0 && access.row_strides[1] % width == 0;
}

}  // namespace

std::optional<PackedPlan> packed_plan(const Walk& walk, int operands, Index width) {
  const Space& space = walk.plan().space;
  const Index rows = space.row_rank > 0 ? space.row_shape[0] : 1;
  const Index matrices = space.row_rank > 1 ? space.row_shape[1] : 1;
  if (space.row_rank > 2 || rows > std::numeric_limits<int>::max() || matrices > most_grid_layers) {
    return std::nullopt;
  }

  PackedPlan plan{.columns = space.columns,
                  .rows = static_cast<unsigned>(rows),
                  .matrices = static_cast<unsigned>(matrices)};
  for (int k = 0; k < operands; ++k) {
    const Access& access = walk.plan().operands[k];
    const bool varies = k == 0 || access.column_stride != 0;
    if (varies && !has_aligned_rows(access, width)) {
      return std::nullopt;
    }
    plan.operands[k] = {.data = access.data,
                        .column_stride = access.column_stride,
                        .row_stride = access.row_strides[0],
                        .matrix_stride = access.row_strides[1]};
  }
  return plan;
}

Dim3 cut_into_blocks(PackedPlan& plan, Index span, Index block_rows) {
  plan.span = span;
  plan.block_rows = static_cast<unsigned>(block_rows);
  plan.segments = static_cast<unsigned>(blocks(plan.columns, span));
  return {blocks(Index{plan.rows}, block_rows) * plan.segments, 1, plan.matrices};
}

}  // namespace kp::arrays
