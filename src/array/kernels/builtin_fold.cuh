#pragma once

// The folds that are built in.

#include <kernelpack/array/operations.hpp>

#include "fold.cuh"

namespace kp::arrays {

/// The value that no other is above, or with `low` set, below.
template <class T>
__device__ T extreme(bool low) {
  if constexpr (is_same<T, uint64> || is_same<T, uint32>) {
    return T(low ? 0 : ~0ull);
  } else if constexpr (is_same<T, int64>) {
    return T(low ? 1ull << 63 : ~0ull >> 1);
  } else if constexpr (is_same<T, int32>) {
    return T(low ? 1u << 31 : ~0u >> 1);
  } else if constexpr (is_complex<T>) {
    return T(extreme<decltype(T::re)>(low), extreme<decltype(T::re)>(low));
  } else {
    return T(low ? -infinity() : infinity());
  }
}

/// Any `FoldOperation`, on any layout and stored type.
template <class T>
struct GeneralFold {
  using Value = T;
  static constexpr int team = 0;

  FoldOperation operation;
  bool product = false;

  __device__ T identity() const {
    if (operation == FoldOperation::min || operation == FoldOperation::max) {
      return extreme<T>(operation == FoldOperation::max);
    }
    return T(operation == FoldOperation::prod || operation == FoldOperation::all);
  }

  __device__ T combine(T a, T b) const {
    switch (operation) {
      case FoldOperation::sum:
        return is_integer<T> ? cast<T>(cast<uint64>(a) + cast<uint64>(b)) : a + b;
      case FoldOperation::prod:
        return multiply(a, b);
      case FoldOperation::min:
        return minimum(a, b);
      case FoldOperation::max:
        return maximum(a, b);
      case FoldOperation::any:
        return T(cast<bool>(a) || cast<bool>(b));
      default:
        return T(cast<bool>(a) && cast<bool>(b));
    }
  }

  template <int Count>
  __device__ Tile<T> load(const Cursor<Count>& at) const {
    Tile<T> tile = at.template load<T>(fold_first_input);
    if constexpr (Count > fold_first_input + 1) {
      if (product) {
        const Tile<T> factors = at.template load<T>(fold_first_input + 1);
#pragma unroll
        for (int k = 0; k < tile_size; ++k) {
          tile.values[k] = multiply(tile.values[k], factors.values[k]);
        }
      }
    }
    return tile;
  }

  template <int Count>
  __device__ void store(const Cursor<Count>& at, const Tile<T>& tile) const {
    at.store(fold_output, tile);
  }

  static __device__ T multiply(T a, T b) {
    return is_integer<T> ? cast<T>(cast<uint64>(a) * cast<uint64>(b)) : a * b;
  }
};

/// Along contiguous rows of `T`, by whole warps: what a CPU does in plain vector instructions.
template <class T>
struct RowFold : GeneralFold<T> {
  static constexpr int team = 32;

  template <int Count>
  __device__ Tile<T> load(const Cursor<Count>& at) const {
    return {at.template row<T>(fold_first_input)[at.column()]};
  }

  template <int Count>
  __device__ void store(const Cursor<Count>& at, const Tile<T>& tile) const {
    at.template row<T>(fold_output)[at.column()] = tile.values[0];
  }
};

}  // namespace kp::arrays
