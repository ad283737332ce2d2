// Reductions of any layout and type, and quicker ones for the common cases.

#ifdef __KERNELPACK_CPU__
#include "cpu_fold.cuh"
#else
#include "gpu_fold.cuh"
#endif
#include "occupancy.cuh"

using namespace kp::arrays;
using kp::FoldOperation;

#define KP_REDUCE(T)                                                           \
  KP_KERNEL reduce_##T(KP_PLAN(4) plan, FoldPass pass) {                       \
    reduce(plan, GeneralFold<T>{FoldOperation(pass.operation), pass.product}); \
  }

KP_FOR_WORKING_TYPES(KP_REDUCE)

// With the launch bounds a thread has more registers, which measured 2% quicker.
#define KP_PACKED_REDUCE(Stored, T)                                                    \
  KP_KERNEL row_reduce_##Stored(KP_PLAN(4) plan, FoldPass pass) {                      \
    reduce_rows<Stored, T>(plan, pass);                                                \
  }                                                                                    \
  KP_KERNEL __launch_bounds__(dense_reduce_threads, 4)                                 \
      packed_layers_##Stored(const __grid_constant__ PackedPlan plan, Layers layers) { \
    reduce_packed_layers<Stored, T>(plan, layers);                                     \
  }

KP_PACKED_REDUCE(int8, int32)
KP_PACKED_REDUCE(uint8, int32)
KP_PACKED_REDUCE(int16, int32)
KP_PACKED_REDUCE(uint16, uint32)
KP_PACKED_REDUCE(int32, int64)
KP_PACKED_REDUCE(uint32, int64)
KP_PACKED_REDUCE(int64, int64)
KP_PACKED_REDUCE(float16, float)
KP_PACKED_REDUCE(float32, float)
KP_PACKED_REDUCE(float64, double)

/// Folds `count` layers that are `stride` apart, element by element, of any layout and stored type.
/// Neighbouring threads so take neighbouring results, and need no shuffles.
template <class T>
__device__ void reduce_layers(const Plan<2>& plan, FoldOperation operation, Index count,
                              Index stride) {
  const GeneralFold<T> fold{operation};
  for_each_tile(plan, [&](const Cursor<2>& at) {
    const Tile<Index> first = at.offsets(1);
    Tile<T> totals;
#pragma unroll
    for (T& total : totals.values) {
      total = fold.identity();
    }
#pragma unroll 1
    for (Index layer = 0; layer < count; ++layer) {
      Tile<Index> offsets = first;
#pragma unroll
      for (Index& offset : offsets.values) {
        offset += layer * stride;
      }
      const Tile<T> tile = at.gather<T>(1, offsets);
#pragma unroll
      for (int k = 0; k < tile_size; ++k) {
        totals.values[k] = fold.combine(totals.values[k], tile.values[k]);
      }
    }
    at.store(0, totals);
  });
}

#define KP_LAYER_REDUCE(T)                                                               \
  KP_KERNEL KP_FIVE_BLOCKS layer_reduce_##T(KP_PLAN(2) plan, int operation, Index count, \
                                            Index stride) {                              \
    reduce_layers<T>(plan, FoldOperation(operation), count, stride);                     \
  }

KP_FOR_INTEGER_TYPES(KP_LAYER_REDUCE)
KP_FOR_REAL_TYPES(KP_LAYER_REDUCE)
