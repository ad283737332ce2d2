#pragma once

// A GPU's packed reductions.

#include "packed_fold.cuh"

namespace kp::arrays {

/// This thread's share of `count` values, times `factors` if `IsProduct`. The two may start
/// anywhere in a packet, but must start at the same place in theirs.
template <bool IsProduct, class Stored, class T>
__device__ T fold_share(GeneralFold<T> fold, const Stored* values, const Stored* factors,
                        int count) {
  constexpr int width = packet_size<Stored>;
  constexpr int in_flight = IsProduct ? loads_in_flight / 2 : loads_in_flight;
  const auto term = [&](Stored value, Stored factor) {
    return IsProduct ? fold.multiply(cast<T>(value), cast<T>(factor)) : cast<T>(value);
  };
  const int team = blockDim.x;
  const int head = min(count, int((0 - uint64(values)) % packet_bytes / sizeof(Stored)));
  const int packets = (count - head) / width;

  T total = fold.identity();
#pragma unroll 1
  for (int first = threadIdx.x; first < packets; first += in_flight * team) {
    // A load past the end repeats the first, and is dropped.
    RawPacket<Stored> loaded[in_flight][2];
#pragma unroll
    for (int p = 0; p < in_flight; ++p) {
      const int place = head + (first + p * team < packets ? first + p * team : first) * width;
      loaded[p][0] = RawPacket<Stored>::load(values + place);
      loaded[p][1] = IsProduct ? RawPacket<Stored>::load(factors + place) : loaded[p][0];
    }
#pragma unroll
    for (int p = 0; p < in_flight; ++p) {
      const Packet<Stored> a = loaded[p][0].unpack();
      const Packet<Stored> b = loaded[p][1].unpack();
      T own = term(a.values[0], b.values[0]);
#pragma unroll
      for (int k = 1; k < width; ++k) {
        own = fold.combine(own, term(a.values[k], b.values[k]));
      }
      total = fold.combine(total, first + p * team < packets ? own : fold.identity());
    }
  }

  // The values before the first packet and after the last.
#pragma unroll 1
  for (int loose = threadIdx.x; loose < count - packets * width; loose += team) {
    const int place = loose < head ? loose : loose + packets * width;
    total = fold.combine(total, term(values[place], IsProduct ? factors[place] : Stored()));
  }
  return total;
}

/// Gives the last thread of each team the total of its `blockDim.x` threads, a power of two.
template <class T>
__device__ T fold_team(GeneralFold<T> fold, T total, T* warp_totals) {
  const int team = blockDim.x;

  // In a team's later warps only the last lane's total is right, and only that one is used.
  total = scan_team(fold, total, min(team, 32));
  if (team <= 32) {
    return total;
  }

  const int warp = (threadIdx.y * team + threadIdx.x) / 32;
  if (threadIdx.x % 32 == 31) {
    warp_totals[warp] = total;
  }
  __syncthreads();
  if (threadIdx.x == team - 1) {
#pragma unroll 1
    for (int back = 1; back < team / 32; ++back) {
      total = fold.combine(warp_totals[warp - back], total);
    }
  }
  return total;
}

/// Writes the total of each segment, as `reduce` does, but a team may be a whole block.
template <class Stored, class T>
__device__ void reduce_rows(const Plan<4>& plan, const FoldPass& pass) {
  __shared__ T warp_totals[dense_reduce_threads / 32];
  const Cursor<4> at(plan);
  const Index first = at.segment() * plan.space.span;
  const int count = at.has_row() ? int(min(plan.space.columns - first, plan.space.span)) : 0;
  const Stored* const values = at.row<Stored>(fold_first_input) + first;
  const Stored* const factors = at.row<Stored>(fold_first_input + 1) + first;

  T total;
  if (has_products<Stored> && pass.product) {
    const GeneralFold<T> sum{FoldOperation::sum};
    total = fold_team(sum, fold_share<true>(sum, values, factors, count), warp_totals);
  } else {
    with_packed_fold<T>(pass.operation, [&](GeneralFold<T> fold) {
      total = fold_team(fold, fold_share<false>(fold, values, factors, count), warp_totals);
    });
  }
  store_total(plan, at, at.segment(), total);
}

/// Each thread folds one packet of every `blockDim.y`th layer. The block then joins their totals.
template <class Stored, class T>
__device__ void reduce_packed_layers(const PackedPlan& plan, const Layers& layers) {
  constexpr int width = packet_size<Stored>;
  __shared__ Packet<T, width> shares[dense_reduce_threads];
  const PackedBlock block(plan);
  const LayerGroup<Stored> group(plan, layers, block.offset(plan, 1, block.first_row));
  const int depth = blockDim.y;
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  const int column = threadIdx.x * width;
  const int count = column < block.columns ? group.count : 0;

  with_packed_fold<T>(layers.operation, [&](GeneralFold<T> fold) {
    auto totals = Packet<T, width>::of(fold.identity());
#pragma unroll 1
    for (int first = threadIdx.y; first < count; first += loads_in_flight * depth) {
      // A load past the last layer repeats the first, and is dropped.
      RawPacket<Stored> loaded[loads_in_flight];
#pragma unroll
      for (int p = 0; p < loads_in_flight; ++p) {
        const int layer = first + p * depth < count ? first + p * depth : first;
        loaded[p] = RawPacket<Stored>::load(group.first + layer * layers.stride + column);
      }
#pragma unroll
      for (int p = 0; p < loads_in_flight; ++p) {
        const Packet<Stored> packet = loaded[p].unpack();
#pragma unroll
        for (int k = 0; k < width; ++k) {
          const T value = first + p * depth < count ? cast<T>(packet.values[k]) : fold.identity();
          totals.values[k] = fold.combine(totals.values[k], value);
        }
      }
    }
    shares[thread] = totals;
  });
  __syncthreads();

  // Now neighbouring threads take neighbouring columns.
  const GeneralFold<T> fold{FoldOperation(layers.operation)};
  const T* const values = reinterpret_cast<const T*>(shares);
  const Index out = block.offset(plan, 0, block.first_row);
#pragma unroll 1
  for (int place = thread; place < block.columns; place += blockDim.x * depth) {
    T total = values[place];
#pragma unroll 1
    for (int share = 1; share < depth; ++share) {
      total = fold.combine(total, values[share * int(plan.span) + place]);
    }
    store_layer_total(plan, layers, out + place, total);
  }
}

}  // namespace kp::arrays
