#pragma once

// A CPU's packed reductions. A warp's lanes lie side by side in memory, as one vector.

#include "packed_fold.cuh"

namespace kp::arrays {

/// Each lane's total of `term(0)`, `term(32)` and so on, below `count`, which is a multiple of 32.
template <class T, class Term>
__device__ T fold_vectors(GeneralFold<T> fold, Column count, Term term) {
  T total = fold.identity();
  if (fold.operation != FoldOperation::min && fold.operation != FoldOperation::max) {
#pragma unroll 1
    for (Column base = 0; base < count; base += 32) {
      total = fold.combine(total, term(base));
    }
    return total;
  }

  // Comparing takes more instructions than adding, so fewer loads of one stream would be under way.
  // Two streams make up for that. Where they overlap, a value does no harm by counting twice.
  const Column second = count / 64 * 32;
#pragma unroll 1
  for (Column base = 0; second + base < count; base += 32) {
    total = fold.combine(total, fold.combine(term(base), term(second + base)));
  }
  return total;
}

/// Writes the total of each segment, as `reduce` does, with teams of one warp. For `float`
/// and `double` it has every operation.
template <class Stored, class T>
__device__ void reduce_rows(const Plan<4>& plan, const FoldPass& pass) {
  const Cursor<4> at(plan);
  const Index first = at.segment() * plan.space.span;
  const Column count = min(plan.space.columns - first, plan.space.span);
  const Stored* const values = at.row<Stored>(fold_first_input) + first + threadIdx.x;
  const Stored* const factors = at.row<Stored>(fold_first_input + 1) + first + threadIdx.x;

  const bool is_product = has_products<Stored> && pass.product;
  const auto value_at = [&](Column base) { return cast<T>(values[base]); };
  const auto product_at = [&](Column base) {
    return GeneralFold<T>::multiply(value_at(base), cast<T>(factors[base]));
  };

  // Whole vectors first, in a loop for each common operation.
  const RowFold<T> any_fold{{FoldOperation(pass.operation)}};
  const Column whole = count / 32 * 32;
  T total = any_fold.identity();
  if (is_product) {
    total = fold_vectors<T>({FoldOperation::sum}, whole, product_at);
  } else if (is_real<Stored> && (packed::folds >> pass.operation & 1) == 0) {
    total = fold_vectors<T>(any_fold, whole, value_at);
  } else {
    with_packed_fold<T>(pass.operation,
                        [&](GeneralFold<T> fold) { total = fold_vectors(fold, whole, value_at); });
  }

  if (whole + threadIdx.x < count) {
    total = any_fold.combine(total, is_product ? product_at(whole) : value_at(whole));
  }
  store_total(plan, at, at.segment(), scan_team(any_fold, total, 32));
}

/// A block is one warp. It reads a few layers at a time from end to end, into totals that stay in
/// the cache. A thread meets only its own columns' totals, so no barrier is needed.
template <class Stored, class T>
__device__ void reduce_packed_layers(const PackedPlan& plan, const Layers& layers) {
  __shared__ T totals[cpu_layer_span];
  const PackedBlock block(plan);
  const LayerGroup<Stored> group(plan, layers, block.offset(plan, 1, block.first_row));
  const auto for_each_column = [&](auto body) {
#pragma unroll 1
    for (Column base = 0; base < block.columns; base += blockDim.x) {
      if (const Column column = base + threadIdx.x; column < block.columns) {
        body(column);
      }
    }
  };

  const T identity = GeneralFold<T>{FoldOperation(layers.operation)}.identity();
  for_each_column([&](Column column) { totals[column] = identity; });

  // The layers that are read together are far apart, so that narrow ones still make long streams.
  const int apart = (group.count + loads_in_flight - 1) / loads_in_flight;
  with_packed_fold<T>(layers.operation, [&](GeneralFold<T> fold) {
#pragma unroll 1
    for (int first = 0; first < apart; ++first) {
      for_each_column([&](Column column) {
        T own = cast<T>(group.first[first * layers.stride + column]);
#pragma unroll 1
        for (int layer = first + apart; layer < group.count; layer += apart) {
          own = fold.combine(own, cast<T>(group.first[layer * layers.stride + column]));
        }
        totals[column] = fold.combine(totals[column], own);
      });
    }
  });

  const Index out = block.offset(plan, 0, block.first_row);
  for_each_column(
      [&](Column column) { store_layer_total(plan, layers, out + column, totals[column]); });
}

}  // namespace kp::arrays
