#pragma once

// Reductions and scans along the columns of any `Plan`, built in or a user's own. A team is a power
// of two threads within a warp. The host joins the segments of a row in further passes, so nothing
// here waits for another block, and the order of operations is the same in every run.
//
// A `Fold` has a type `Value`, a constant `team`, and `identity()`, `combine(a, b)`, `load(cursor)`
// and `store(cursor, tile)`.

#include "tile.cuh"

namespace kp::arrays {

inline constexpr unsigned whole_warp = ~0u;

/// Applies `shuffle` to each 32-bit word of `value`.
template <class T, class Shuffle>
__device__ T shuffle_words(T value, Shuffle shuffle) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned& word : words) {
    word = shuffle(word);
  }
  return bit_cast<T>(words);
}

template <class T>
__device__ T from_lane_before(T value, int distance) {
  return shuffle_words(value,
                       [&](unsigned word) { return __shfl_up_sync(whole_warp, word, distance); });
}

template <class T>
__device__ T from_last_of_team(T value, int team) {
  return shuffle_words(
      value, [&](unsigned word) { return __shfl_sync(whole_warp, word, team - 1, team); });
}

/// Combines, in order, the values of the team's threads up to this one.
template <class Fold, class Value>
__device__ Value scan_team(const Fold& fold, Value value, int team) {
  const auto step = [&](int distance) {
    const Value earlier = from_lane_before(value, distance);
    const Value combined = fold.combine(earlier, value);
    value = int(threadIdx.x) >= distance ? combined : value;
  };
  if constexpr (Fold::team == 0) {
#pragma unroll 1
    for (int distance = 1; distance < team; distance *= 2) {
      step(distance);
    }
  } else {
#pragma unroll
    for (int distance = 1; distance < Fold::team; distance *= 2) {
      step(distance);
    }
  }
  return value;
}

/// `Fold::team` is the size of a team if that is known when compiling, or else 0.
template <class Fold>
__device__ int team_size() {
  return Fold::team != 0 ? Fold::team : blockDim.x;
}

/// The values at the cursor, with the identity past the end of the segment.
template <class Fold, int Count>
__device__ Tile<typename Fold::Value> load_padded(const Fold& fold, const Cursor<Count>& at) {
  Tile<typename Fold::Value> tile = {};
  if (at.has_column()) {
    tile = fold.load(at);
  }
#pragma unroll
  for (int k = 0; k < tile_size; ++k) {
    tile.values[k] = at.has_column(k) ? tile.values[k] : fold.identity();
  }
  return tile;
}

/// Stores the team's total, which its last thread has, in a column of the output.
template <int Count, class Value>
__device__ void store_total(const Plan<Count>& plan, const Cursor<Count>& at, Index column,
                            Value total) {
  if (at.has_row() && threadIdx.x == blockDim.x - 1) {
    store_one(plan.operands[fold_output], at.offset(fold_output, column), total);
  }
}

/// Writes the total of each segment. `combine` must be commutative.
template <int Count, class Fold>
__device__ void reduce(const Plan<Count>& plan, const Fold& fold) {
  Cursor<Count> at(plan);
  auto total = fold.identity();
  if constexpr (Fold::team != 0) {
    // A CPU's masked loads are slower than its plain ones.
    for (; at.has_all_columns(); at.advance()) {
      total = fold.combine(total, fold.load(at).values[0]);
    }
  }
#pragma unroll 1
  for (; !at.done(); at.advance()) {
    const auto tile = load_padded(fold, at);
#pragma unroll
    for (const auto value : tile.values) {
      total = fold.combine(total, value);
    }
  }
  store_total(plan, at, at.segment(), scan_team(fold, total, team_size<Fold>()));
}

/// Scans each segment, going on from the inclusive scan of the totals of those before it.
template <int Count, class Fold>
__device__ void scan(const Plan<Count>& plan, const Fold& fold, const FoldPass& pass) {
  using Value = typename Fold::Value;
  const int team = team_size<Fold>();
  Cursor<Count> at(plan);
  Value carry = fold.identity();
  if (at.segment() > 0 && !pass.totals_only) {
    const auto* carries = static_cast<const Value*>(plan.operands[fold_carries].data);
    carry = carries[at.offset(fold_carries, at.segment() - 1)];
  }
  const auto next = [&](Value value) {
    const Value within = scan_team(fold, value, team);
    Value result = within;
    if (pass.exclusive) {
      const Value before = from_lane_before(within, 1);
      result = threadIdx.x == 0 ? fold.identity() : before;
    }
    result = fold.combine(carry, result);
    carry = fold.combine(carry, from_last_of_team(within, team));
    return result;
  };
#pragma unroll 1
  for (; !at.done(); at.advance()) {
    const Tile<Value> tile = map(next, load_padded(fold, at));
    if (at.has_row() && at.has_column() && !pass.totals_only) {
      fold.store(at, tile);
    }
  }
  if (pass.totals_only || (pass.with_total && at.segment() + 1 == plan.space.segments)) {
    store_total(plan, at, pass.totals_only ? at.segment() : plan.space.columns, carry);
  }
}

}  // namespace kp::arrays
