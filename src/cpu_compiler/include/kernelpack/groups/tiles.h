// Tiles whose size is known when compiling.
#pragma once

#include <kernelpack/groups/implicit.h>

__KP_BEGIN_DEVICE

namespace __kp {

using cooperative_groups::thread_group;

/// A tile within a warp.
template <unsigned Size, bool SeveralWarps = (Size > 32)>
class Tile : public thread_group {
 public:
  Tile() : thread_group(Kind::lanes, lanes()) {}

  static void sync() { __syncwarp(lanes()); }
  static unsigned thread_rank() { return __kp_lane() % Size; }
  static int any(int predicate) { return __any_sync(lanes(), predicate); }
  static int all(int predicate) { return __all_sync(lanes(), predicate); }
  static unsigned ballot(int predicate) { return by_rank(__ballot_sync(lanes(), predicate)); }

  template <class Value>
  static Value shfl(Value value, int rank) {
    return shuffle(lanes(), value, __kp_source_idx(rank, segments(Size) | 31));
  }

  template <class Value>
  static Value shfl_up(Value value, unsigned delta) {
    return shuffle(lanes(), value, __kp_source_up(delta, segments(Size)));
  }

  template <class Value>
  static Value shfl_down(Value value, unsigned delta) {
    return shuffle(lanes(), value, __kp_source_down(delta, segments(Size) | 31));
  }

  template <class Value>
  static Value shfl_xor(Value value, unsigned flipped) {
    return shuffle(lanes(), value, __kp_source_bfly(flipped, segments(Size) | 31));
  }

  template <class Value>
  static unsigned match_any(Value value) {
    return by_rank(match(lanes(), value));
  }

  template <class Value>
  static unsigned match_all(Value value, int& all_equal) {
    return by_rank(__kp::match_all(lanes(), match(lanes(), value), &all_equal));
  }

 private:
  static unsigned lanes() { return tile_lanes(Size); }
  static unsigned by_rank(unsigned mask) { return mask >> (__kp_lane() & -Size); }
};

/// A tile of several warps, which meet in shared memory.
template <unsigned Size>
class Tile<Size, true> : public thread_group {
 public:
  Tile() : thread_group(Kind::warps, Size) {}

  static void sync() { sync_warps(Size); }
  static unsigned thread_rank() { return rank_in_block() % Size; }
  static int all(int predicate) { return !any(!predicate); }

  static int any(int predicate) {
    return __combine(__any_sync(~0u, predicate), 0, 0, Size / 32,
                     [](int a, int b) { return a | b; });
  }

  template <class Value>
  static Value shfl(Value value, int rank) {
    return __combine(value, rank % 32, rank % Size / 32, 1, [](Value a, Value) { return a; });
  }

  /// Each warp offers the `value` of its lane `lane`. Returns the offers of `count` warps, from the
  /// tile's `first` on, combined; or the first offer if `count` is 0.
  template <class Value, class Operation>
  static Value __combine(Value value, unsigned lane, unsigned first, unsigned count,
                         Operation operation) {
    static_assert(sizeof(Value) <= 32, "groups exchange values of at most 32 bytes");
    auto* slots = tile_scratch().slots + rank_in_block() / Size * (Size / 32);
    if (__kp_lane() == lane) {
      memcpy(slots[thread_rank() / 32], &value, sizeof(Value));
    }
    sync();
    Value total = *reinterpret_cast<Value*>(slots[first]);
    for (unsigned warp = first + 1; warp < first + count; ++warp) {
      total = operation(total, *reinterpret_cast<Value*>(slots[warp]));
    }
    sync();
    return total;
  }
};

}  // namespace __kp

namespace cooperative_groups::__v1 {

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public __kp::Tile<Size> {
  static_assert(Size >= 1 && Size <= 1024 && (Size & (Size - 1)) == 0,
                "a tile's size is a power of two");

 public:
  thread_block_tile(unsigned rank, unsigned count) : meta_rank_(rank), meta_size_(count) {}

  static constexpr unsigned num_threads() { return Size; }
  static constexpr unsigned size() { return Size; }
  unsigned meta_group_rank() const { return meta_rank_; }
  unsigned meta_group_size() const { return meta_size_; }

 private:
  unsigned meta_rank_;
  unsigned meta_size_;
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  thread_block_tile() : thread_block_tile<Size, void>(meta_group_rank(), meta_group_size()) {}

  static unsigned meta_group_rank() { return Parent::thread_rank() / Size; }
  static unsigned meta_group_size() { return (Parent::num_threads() + Size - 1) / Size; }
};

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent&) {
  if constexpr (Size > 32 && __is_same(Parent, thread_block)) {
    __syncthreads();
    __kp::tile_scratch().arrivals[__kp_lane()] = 0;
    __syncthreads();
  }
  return {};
}

inline thread_block_tile<1> this_thread() {
  return {0, 1};
}

}  // namespace cooperative_groups::__v1

__KP_END_DEVICE
