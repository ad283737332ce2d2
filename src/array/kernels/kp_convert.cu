// Copies between any layouts and types, makes ranges, and checks integers against bounds.

#include "tile.cuh"

using namespace kp::arrays;

#define KP_CONVERT(T)                                                             \
  KP_KERNEL convert_##T(KP_PLAN(2) plan) {                                        \
    for_each_tile(plan, [](const Cursor<2>& at) { at.store(0, at.load<T>(1)); }); \
  }

KP_FOR_WORKING_TYPES(KP_CONVERT)

/// The inputs are constants: the first value and the step.
template <class T>
__device__ void range(const Plan<3>& plan) {
  const T first = bit_cast<T>(plan.operands[1].constant);
  const T step = bit_cast<T>(plan.operands[2].constant);
  for_each_tile(plan, [&](const Cursor<3>& at) {
    Tile<T> tile;
#pragma unroll
    for (int k = 0; k < tile_size; ++k) {
      tile.values[k] = first + T(at.column(k)) * step;
    }
    at.store(0, tile);
  });
}

#define KP_RANGE(T)                      \
  KP_KERNEL range_##T(KP_PLAN(3) plan) { \
    range<T>(plan);                      \
  }

KP_RANGE(uint64)
KP_FOR_REAL_TYPES(KP_RANGE)

/// If any value is outside [low, high], sets `report` to 1 and one such value.
KP_KERNEL find_outlier(KP_PLAN(1) plan, int64 low, int64 high, int64* report) {
  for_each_tile(plan, [&](const Cursor<1>& at) {
    const Tile<int64> tile = at.load<int64>(0);
#pragma unroll
    for (const int64 value : tile.values) {
      if (value < low || value > high) {
        report[0] = 1;
        report[1] = value;
      }
    }
  });
}
