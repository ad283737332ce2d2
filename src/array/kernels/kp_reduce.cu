// Reductions of any layout and type, and quicker ones for the common cases.

#include "builtin_fold.cuh"

using namespace kp::arrays;
using kp::FoldOperation;

#define KP_REDUCE(T)                                                           \
  KP_KERNEL reduce_##T(KP_PLAN(4) plan, FoldPass pass) {                       \
    reduce(plan, GeneralFold<T>{FoldOperation(pass.operation), pass.product}); \
  }

KP_FOR_WORKING_TYPES(KP_REDUCE)

#ifdef __KERNELPACK_CPU__

#define KP_ROW_REDUCE(T)                                                     \
  KP_KERNEL row_reduce_##T(KP_PLAN(4) plan, FoldPass pass) {                 \
    reduce(plan, RowFold<T>{{FoldOperation(pass.operation), pass.product}}); \
  }

KP_FOR_REAL_TYPES(KP_ROW_REDUCE)

/// Folds `count` layers that are `stride` apart, element by element, so that the lanes lie side by
/// side in memory when the reduced axis is not the fastest.
template <class T>
__device__ void reduce_layers(const Plan<2>& plan, FoldOperation operation, Index count,
                              Index stride) {
  const GeneralFold<T> fold{operation};
  for_each_tile(plan, [&](const Cursor<2>& at) {
    T total = fold.identity();
#pragma unroll 1
    for (Index layer = 0; layer < count; ++layer) {
      const Index offset = at.offset(1, at.column()) + layer * stride;
      total = fold.combine(total, at.gather<T>(1, {offset}).values[0]);
    }
    at.store(0, Tile<T>{total});
  });
}

#define KP_LAYER_REDUCE(T)                                                                \
  KP_KERNEL layer_reduce_##T(KP_PLAN(2) plan, int operation, Index count, Index stride) { \
    reduce_layers<T>(plan, FoldOperation(operation), count, stride);                      \
  }

KP_FOR_INTEGER_TYPES(KP_LAYER_REDUCE)
KP_FOR_REAL_TYPES(KP_LAYER_REDUCE)

#else

#include <cub/block/block_reduce.cuh>

#include "packet.cuh"

/// Each block writes the total of `span` elements, times `factors` if there are any.
template <FoldOperation Operation, class Stored, class T>
__device__ void reduce_dense(const Access& out, const Stored* values, const Stored* factors,
                             Index size, Index span) {
  using Values = Packet<Stored>;
  using BlockReduce = cub::BlockReduce<T, dense_reduce_threads>;
  __shared__ typename BlockReduce::TempStorage storage;
  constexpr int step = dense_reduce_threads * packet_size<Stored>;
  constexpr int in_flight = 4;

  const GeneralFold<T> fold{Operation};
  const bool product = Operation == FoldOperation::sum && factors != nullptr;
  T total = fold.identity();
  Index base = blockIdx.x * span;
  const Index end = base + span < size ? base + span : size;
#pragma unroll 1
  for (; base + in_flight * step <= end; base += in_flight * step) {
    const Index first = base + threadIdx.x * packet_size<Stored>;
    Values packets[in_flight];
    Values multipliers[in_flight];
#pragma unroll
    for (int p = 0; p < in_flight; ++p) {
      packets[p] = Values::load(values + first + p * step);
      multipliers[p] = product ? Values::load(factors + first + p * step) : Values::of(1);
    }
#pragma unroll
    for (int p = 0; p < in_flight; ++p) {
#pragma unroll
      for (int k = 0; k < packet_size<Stored>; ++k) {
        total = fold.combine(total, fold.multiply(packets[p].values[k], multipliers[p].values[k]));
      }
    }
  }
#pragma unroll 2
  for (Index i = base + threadIdx.x; i < end; i += dense_reduce_threads) {
    total = fold.combine(total, fold.multiply(values[i], product ? factors[i] : 1));
  }
  total = BlockReduce(storage).Reduce(total, [&](T a, T b) { return fold.combine(a, b); });
  if (threadIdx.x == 0) {
    store_one(out, blockIdx.x, total);
  }
}

#define KP_DENSE_REDUCE_WITH(operation, Stored, T)                                           \
  KP_KERNEL __launch_bounds__(dense_reduce_threads)                                          \
      dense_##operation##_##Stored(const __grid_constant__ Access out, const Stored* values, \
                                   const Stored* factors, Index size, Index span) {          \
    reduce_dense<FoldOperation::operation, Stored, T>(out, values, factors, size, span);     \
  }

#define KP_DENSE_REDUCE(Stored, T)     \
  KP_DENSE_REDUCE_WITH(sum, Stored, T) \
  KP_DENSE_REDUCE_WITH(min, Stored, T) \
  KP_DENSE_REDUCE_WITH(max, Stored, T)

KP_DENSE_REDUCE(int32, int64)
KP_DENSE_REDUCE(int64, int64)
KP_DENSE_REDUCE(float32, float)
KP_DENSE_REDUCE(float64, double)

#endif
