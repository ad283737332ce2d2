#pragma once

// What the host tells an array kernel. Users' packs hold kernels that read these structs, so a
// change to them needs a new `custom_kernel_prefix`.

namespace kp::arrays {

using Index = long long;

inline constexpr int max_rank = 16;
inline constexpr int max_operands = 16;

/// Columns that a GPU thread loads before it uses any. A CPU takes one for each SIMD lane.
inline constexpr int gpu_tile_size = 4;

/// How elements are stored. The values are those of `ScalarType`, whose header kernels cannot read.
enum class Storage : int {
  constant,  ///< No array: the one value is in `Access::constant`.
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  float32 = 12,
  float64,
  complex64,
  complex128,
};

/// Where one operand's elements are. Strides count elements.
struct Access {
  void* data;
  Storage storage;
  Index column_stride;
  Index row_strides[max_rank];
  /// The bytes of a value of the type that the kernel computes in.
  unsigned long long constant[2];
};

/// Any shape, seen as rows of columns. Rows are cut into segments of `span` columns. A block takes
/// one segment of `blockDim.y` rows, and a team of `blockDim.x` threads shares each row's columns.
struct Space {
  Index rows;
  Index columns;
  Index span;
  unsigned segments;
  int row_rank;
  Index row_shape[max_rank];  ///< The fastest dimension first.
};

/// Outputs come first. The host fills a `Plan<max_operands>` and passes as much as a kernel takes.
template <int Count>
struct Plan {
  Space space;
  Access operands[Count];
};

/// The operands of a reduction or a scan.
enum FoldOperand : int {
  fold_output,
  /// For a scan, the inclusive scan of the totals of the segments.
  fold_carries,
  fold_first_input,
};

/// What one launch of a reduction or a scan is to do.
struct FoldPass {
  int operation;     ///< A `FoldOperation`, for the built-in kernels.
  bool of_partials;  ///< The only input is an earlier pass's totals, for users' kernels.
  bool product;      ///< Multiply two inputs, for the built-in kernels.
  bool totals_only;  ///< A scan writes each segment's total, as a reduction does.
  bool exclusive;    ///< A scan leaves each element out of its own result.
  bool with_total;   ///< An exclusive scan writes one more column.
};

/// Bytes that a thread of a dense kernel moves at once on a GPU, and so their operands' alignment.
inline constexpr int packet_bytes = 16;

/// The blocks of the GPU's dense reductions and scans.
inline constexpr int dense_reduce_threads = 256;
inline constexpr int dense_scan_threads = 192;
inline constexpr int dense_scan_bytes_per_thread = 256;

}  // namespace kp::arrays
