#pragma once

// Sums and extremes of one stored type: along contiguous rows, and across layers of such rows.
//
// `T` is what a block folds in. For narrow integers it has 32 bits, which is enough since the host
// puts no more than 128 KiB of them into one total.

#include "builtin_fold.cuh"
#include "packed.cuh"

namespace kp::arrays {

/// Whether the kernel for rows can multiply two inputs.
template <class Stored>
inline constexpr bool has_products = sizeof(Stored) >= 4 || is_same<Stored, float16>;

/// Calls `body` with a fold whose operation is known when compiling.
template <class T, class Body>
__device__ void with_packed_fold(int operation, Body body) {
  with_constant<packed::folds>(operation, [&](auto constant) {
    body(GeneralFold<T>{FoldOperation(decltype(constant)::value)});
  });
}

/// Stores one of the totals of `layers`.
template <class T>
__device__ void store_layer_total(const PackedPlan& plan, const Layers& layers, Index offset,
                                  T total) {
  with_result_type<T>(layers.result, [&](auto stored) {
    auto* const totals = static_cast<decltype(stored)*>(plan.operands[0].data);
    totals[blockIdx.y * layers.totals_stride + offset] = cast<decltype(stored)>(total);
  });
}

/// The layers that this block folds.
template <class Stored>
struct LayerGroup {
  const Stored* first;
  int count;

  __device__ LayerGroup(const PackedPlan& plan, const Layers& layers, Index offset) {
    const Index skipped = blockIdx.y * layers.group_size;
    first = static_cast<const Stored*>(plan.operands[1].data) + offset + skipped * layers.stride;
    count = int(min(layers.count - skipped, layers.group_size));
  }
};

/// Loads that a thread has under way at once. On a CPU they are streams for its prefetcher.
inline constexpr int loads_in_flight = 4;

}  // namespace kp::arrays
