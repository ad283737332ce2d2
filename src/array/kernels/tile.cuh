#pragma once

// How a thread finds, loads and stores its elements under a `Plan`.
//
// A kernel is compiled for the type it computes in, and switches on the stored types at run time.
// The switches are uniform and are taken once for a tile, so waiting for memory hides them.

#include "numbers.cuh"
#include "plan.hpp"

namespace kp::arrays {

inline constexpr int tile_size = on_cpu ? 1 : gpu_tile_size;

/// A thread's values from `tile_size` columns, which are `blockDim.x` apart.
template <class T>
struct Tile {
  T values[tile_size];

  /// Takes the first value out and puts `last` in. A loop over a tile can so stay rolled up without
  /// an index, which would move the tile from registers to memory.
  __device__ T rotate(T last = T()) {
    const T first = values[0];
#pragma unroll
    for (int k = 1; k < tile_size; ++k) {
      values[k - 1] = values[k];
    }
    values[tile_size - 1] = last;
    return first;
  }
};

/// `function` of each column's values. However long the function is, it is compiled only once.
template <class Function, class... T>
__device__ auto map(Function function, Tile<T>... tiles) {
  Tile<decltype(function(tiles.values[0]...))> result = {};
#pragma unroll 1
  for (int k = 0; k < tile_size; ++k) {
    result.rotate(function(tiles.rotate()...));
  }
  return result;
}

/// Calls `visit` with a value of the type that `storage` stands for, if it can be read as a `T`.
template <class T, class Visit>
__device__ void with_source_type(Storage storage, Visit visit) {
  switch (storage) {
    case Storage::boolean:
    case Storage::uint8:
      return visit(uint8());
    case Storage::int8:
      return visit(int8());
    case Storage::int16:
      return visit(int16());
    case Storage::int32:
      return visit(int32());
    case Storage::int64:
      return visit(int64());
    case Storage::uint16:
      return visit(uint16());
    case Storage::uint32:
      return visit(uint32());
    case Storage::uint64:
      return visit(uint64());
    case Storage::float16:
      return visit(float16());
    case Storage::float32:
      return visit(float32());
    case Storage::float64:
      return visit(float64());
    default:
      if constexpr (is_complex<T>) {
        return storage == Storage::complex64 ? visit(complex64()) : visit(complex128());
      }
  }
}

/// Likewise for the types that a result computed as `T` is stored in.
template <class T, class Visit>
__device__ void with_result_type(Storage storage, Visit visit) {
  if (storage == Storage::boolean) {
    return visit(bool());
  }
  if constexpr (is_integer<T>) {
    switch (storage) {
      case Storage::int8:
      case Storage::uint8:
        return visit(uint8());
      case Storage::int16:
      case Storage::uint16:
        return visit(uint16());
      case Storage::int32:
      case Storage::uint32:
        return visit(uint32());
      default:
        return visit(uint64());
    }
  } else if constexpr (is_real<T>) {
    return storage == Storage::float16 ? visit(float16()) : visit(T());
  } else {
    const bool real = storage == Storage::float32 || storage == Storage::float64;
    return real ? visit(T().re) : visit(T());
  }
}

/// One thread's way through its team's segment of a row.
template <int Count>
class Cursor {
 public:
  __device__ explicit Cursor(const Plan<Count>& plan) : plan_(plan) {
    const Space& space = plan.space;
    const unsigned group = space.rows == 1 ? 0 : blockIdx.x / space.segments;
    segment_ = blockIdx.x - group * space.segments;
    base_ = segment_ * space.span;
    end_ = base_ + space.span < space.columns ? base_ + space.span : space.columns;

    // A team past the last row repeats it and stores nothing, so that it can join in shuffles.
    Index row = Index(group) * blockDim.y + threadIdx.y;
    has_row_ = row < space.rows;
    row = has_row_ ? row : space.rows - 1;
#pragma unroll 1
    for (int axis = 0; axis < space.row_rank; ++axis) {
      const Index outer = axis + 1 < space.row_rank ? row / space.row_shape[axis] : 0;
#pragma unroll
      for (int operand = 0; operand < Count; ++operand) {
        row_offsets_[operand] +=
            (row - outer * space.row_shape[axis]) * plan.operands[operand].row_strides[axis];
      }
      row = outer;
    }
  }

  /// These three give the same answers throughout a block.
  __device__ bool has_all_columns() const { return base_ + blockDim.x * tile_size <= end_; }
  __device__ bool done() const { return base_ >= end_; }
  __device__ void advance() { base_ += blockDim.x * tile_size; }

  __device__ unsigned segment() const { return segment_; }
  __device__ bool has_row() const { return has_row_; }
  __device__ Index column(int k = 0) const { return base_ + k * Index(blockDim.x) + threadIdx.x; }
  __device__ bool has_column(int k = 0) const { return column(k) < end_; }

  /// Where the element of this row and of `column` is, in elements.
  __device__ Index offset(int operand, Index column) const {
    return row_offsets_[operand] + column * plan_.operands[operand].column_stride;
  }

  /// The first element of this row.
  template <class Stored>
  __device__ Stored* row(int operand) const {
    return static_cast<Stored*>(plan_.operands[operand].data) + row_offsets_[operand];
  }

  /// The offsets of the tile. Columns past the end repeat the first, which must exist.
  __device__ Tile<Index> offsets(int operand) const {
    Tile<Index> result;
    result.values[0] = offset(operand, column());
    const Index step = blockDim.x * plan_.operands[operand].column_stride;
#pragma unroll
    for (int k = 1; k < tile_size; ++k) {
      result.values[k] = result.values[k - 1] + (has_column(k) ? step : 0);
    }
    return result;
  }

  template <class T>
  __device__ Tile<T> load(int operand) const {
    return gather<T>(operand, offsets(operand));
  }

  /// Like `load`, where the stored type is known when compiling.
  template <class T, class Stored>
  __device__ Tile<T> load_stored(int operand) const {
    const Access& access = plan_.operands[operand];
    return access.storage == Storage::constant ? repeat<T>(access)
                                               : read<T, Stored>(access, offsets(operand));
  }

  template <class T>
  __device__ Tile<T> gather(int operand, const Tile<Index>& offsets) const {
    const Access& access = plan_.operands[operand];
    Tile<T> result = repeat<T>(access);
    if (access.storage != Storage::constant) {
      with_source_type<T>(access.storage, [&](auto stored) {
        result = read<T, decltype(stored)>(access, offsets);
      });
    }
    return result;
  }

  template <class T>
  __device__ void store(int operand, const Tile<T>& tile) const {
    const Access& access = plan_.operands[operand];
    const Tile<Index> places = offsets(operand);
    with_result_type<T>(access.storage, [&](auto stored) {
#pragma unroll
      for (int k = 0; k < tile_size; ++k) {
        if (k == 0 || has_column(k)) {
          static_cast<decltype(stored)*>(access.data)[places.values[k]] =
              cast<decltype(stored)>(tile.values[k]);
        }
      }
    });
  }

 private:
  template <class T>
  static __device__ Tile<T> repeat(const Access& access) {
    Tile<T> result;
#pragma unroll
    for (T& value : result.values) {
      value = bit_cast<T>(access.constant);
    }
    return result;
  }

  template <class T, class Stored>
  static __device__ Tile<T> read(const Access& access, const Tile<Index>& offsets) {
    Tile<T> result;
#pragma unroll
    for (int k = 0; k < tile_size; ++k) {
      result.values[k] = cast<T>(static_cast<const Stored*>(access.data)[offsets.values[k]]);
    }
    return result;
  }

  const Plan<Count>& plan_;
  Index row_offsets_[Count] = {};
  Index base_;
  Index end_;
  unsigned segment_;
  bool has_row_;
};

template <class T>
__device__ void store_one(const Access& access, Index offset, T value) {
  with_result_type<T>(access.storage, [&](auto stored) {
    static_cast<decltype(stored)*>(access.data)[offset] = cast<decltype(stored)>(value);
  });
}

/// Calls `body` with a cursor at each of this thread's tiles.
template <int Count, class Body>
__device__ void for_each_tile(const Plan<Count>& plan, Body body) {
  Cursor<Count> cursor(plan);
  if (!cursor.has_row()) {
    return;
  }
#pragma unroll 1
  for (; !cursor.done(); cursor.advance()) {
    if (cursor.has_column()) {
      body(cursor);
    }
  }
}

}  // namespace kp::arrays

#define KP_KERNEL extern "C" __global__ void
#define KP_PLAN(count) const __grid_constant__ kp::arrays::Plan<count>

/// The types that kernels compute in. Narrower integers widen, and wrap when they are stored.
#define KP_FOR_INTEGER_TYPES(each) each(int64) each(uint64)
#define KP_FOR_REAL_TYPES(each) each(float32) each(float64)
#define KP_FOR_COMPLEX_TYPES(each) each(complex64) each(complex128)
#define KP_FOR_WORKING_TYPES(each) \
  KP_FOR_INTEGER_TYPES(each) KP_FOR_REAL_TYPES(each) KP_FOR_COMPLEX_TYPES(each)
