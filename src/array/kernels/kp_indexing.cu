// Choosing elements by condition or by index. The host has checked every index.
// These only move bits, so unsigned integers stand in for every type of up to eight bytes.

#include "tile.cuh"

using namespace kp::arrays;

template <class T>
__device__ void where(const Plan<4>& plan) {
  for_each_tile(plan, [](const Cursor<4>& at) {
    const auto choose = [](bool condition, T a, T b) { return condition ? a : b; };
    at.store(0, map(choose, at.load_stored<bool, uint8>(1), at.load<T>(2), at.load<T>(3)));
  });
}

/// The operands are the result, the indices, and the source at index 0.
template <class T>
__device__ void take(const Plan<3>& plan, Index extent, Index stride) {
  for_each_tile(plan, [&](const Cursor<3>& at) {
    const auto locate = [&](Index start, int64 index) {
      return start + (index < 0 ? index + extent : index) * stride;
    };
    at.store(0, at.gather<T>(2, map(locate, at.offsets(2), at.load<int64>(1))));
  });
}

#define KP_INDEXING(T)                                              \
  KP_KERNEL where_##T(KP_PLAN(4) plan) {                            \
    where<T>(plan);                                                 \
  }                                                                 \
  KP_KERNEL take_##T(KP_PLAN(3) plan, Index extent, Index stride) { \
    take<T>(plan, extent, stride);                                  \
  }

KP_INDEXING(uint64)
KP_INDEXING(complex128)

// Where `put` is given an index twice, the later value wins. So it first elects a position for each
// distinct index in a hash table, whose slots hold a position plus one, or zero.

inline __device__ Index thread_number() {
  return Index(blockIdx.x) * blockDim.x + threadIdx.x;
}

inline __device__ Index target_of(const int64* indices, Index position, Index size) {
  return indices[position] < 0 ? indices[position] + size : indices[position];
}

KP_KERNEL elect_positions(uint64* slots, Index slot_count, const int64* indices, Index count,
                          Index size) {
  const Index position = thread_number();
  if (position >= count) {
    return;
  }
  const Index target = target_of(indices, position, size);
  Index slot = slot_count == size ? target : __umul64hi(target * 0x9e3779b97f4a7c15, slot_count);
  while (true) {
    const uint64 holder = atomicCAS(&slots[slot], 0ull, uint64(position + 1));
    if (holder == 0) {
      return;
    }
    if (target_of(indices, holder - 1, size) == target) {
      atomicMax(&slots[slot], uint64(position + 1));
      return;
    }
    slot = slot + 1 < slot_count ? slot + 1 : 0;
  }
}

/// `plan` has a row for each element of the array. `values` repeat, and are `words` words each.
template <class Word>
__device__ void put(const Plan<1>& plan, const uint64* slots, Index slot_count,
                    const int64* indices, const Word* values, Index value_count, int words) {
  const Index slot = thread_number();
  if (slot >= slot_count || slots[slot] == 0) {
    return;
  }
  const Index position = slots[slot] - 1;
  Index target = target_of(indices, position, plan.space.rows);
  Index offset = 0;
  for (int axis = 0; axis < plan.space.row_rank; ++axis) {
    offset += target % plan.space.row_shape[axis] * plan.operands[0].row_strides[axis];
    target /= plan.space.row_shape[axis];
  }
  Word* const to = static_cast<Word*>(plan.operands[0].data) + offset * words;
  const Word* const from = values + position % value_count * words;
#pragma unroll 1
  for (int word = 0; word < words; ++word) {
    to[word] = from[word];
  }
}

#define KP_PUT(Word)                                                                             \
  KP_KERNEL put_##Word(KP_PLAN(1) plan, const uint64* slots, Index slot_count,                   \
                       const int64* indices, const void* values, Index value_count, int words) { \
    put(plan, slots, slot_count, indices, static_cast<const Word*>(values), value_count, words); \
  }

KP_PUT(uint8)
KP_PUT(uint32)
