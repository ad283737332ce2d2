#pragma once

// What the host tells the packed kernels, and which operations they have.
//
// A general kernel takes any layout and stored type, and pays for that with every element. A packed
// kernel takes one stored type in contiguous rows, and a GPU's threads move whole packets of it.

#include <kernelpack/array/operations.hpp>

#include "plan.hpp"

namespace kp::arrays {

/// Strides count elements.
struct PackedOperand {
  void* data;           ///< Null for a number.
  Index column_stride;  ///< 1, or 0 if one value stands for a whole row.
  Index row_stride;
  Index matrix_stride;
  unsigned long long number;  ///< Its bits, in the stored type.
};

/// A matrix for each `blockIdx.z`, whose rows are cut into segments of `span` columns. A block
/// takes one segment of `block_rows` rows. The output comes first.
struct PackedPlan {
  Index columns;
  Index span;
  unsigned rows;
  unsigned matrices;
  unsigned block_rows;
  unsigned segments;
  PackedOperand operands[3];
};

/// The layers that a reduction folds element by element. Each `blockIdx.y` takes one group of them,
/// and writes one layer of totals.
struct Layers {
  int operation;
  Storage result;
  Index count;
  Index stride;
  Index group_size;
  Index totals_stride;
};

/// Packets of each input that a GPU thread of an elementwise kernel loads before it uses any. One
/// is too few to keep an H200's memory busy, and maths functions need more to cover their time.
inline constexpr int packets_per_thread = 2;
inline constexpr int maths_packets_per_thread = 4;

/// The totals that a CPU block keeps in its first-level cache while it folds layers.
inline constexpr int cpu_layer_span = 4096;

/// One bit for each enumerator.
using OperationSet = unsigned long long;

template <auto... Operations>
inline constexpr OperationSet set_of = ((1ull << int(Operations)) | ...);

template <auto First, auto Last>
inline constexpr OperationSet set_from = (2ull << int(Last)) - (1ull << int(First));

namespace packed {

using Unary = UnaryOperation;
using Binary = BinaryOperation;

inline constexpr OperationSet unary_truths = set_from<Unary::logical_not, Unary::signbit>;
inline constexpr OperationSet binary_truths = set_from<Binary::equal, Binary::logical_xor>;

// Each operation adds code for each type and target, so these are the ones that wait for memory.
// The host turns `greater` into `less`, and an integer's unary operations into binary ones.

/// Signed integers have a kernel for these alone, and use the unsigned one for the rest.
inline constexpr OperationSet ordering =
    set_of<Binary::minimum, Binary::maximum, Binary::less, Binary::less_equal>;
inline constexpr OperationSet of_any_type =
    ordering | set_from<Binary::add, Binary::multiply> | set_of<Binary::equal, Binary::not_equal>;
inline constexpr OperationSet of_unsigned =
    of_any_type | set_from<Binary::bitwise_and, Binary::bitwise_xor>;
inline constexpr OperationSet of_bytes =
    of_unsigned | set_from<Binary::logical_and, Binary::logical_xor>;
inline constexpr OperationSet of_two_reals = of_any_type | set_of<Binary::divide>;

inline constexpr OperationSet of_one_real =
    set_of<Unary::negative, Unary::abs, Unary::reciprocal, Unary::sqrt> |
    set_from<Unary::floor, Unary::round> | set_from<Unary::isnan, Unary::isfinite>;

/// Only a GPU computes these as quickly as it loads. Of them, `float16` and `float64` have the
/// common ones.
inline constexpr OperationSet maths = set_from<Unary::cbrt, Unary::atanh>;
inline constexpr OperationSet common_maths =
    set_of<Unary::exp, Unary::log, Unary::sin, Unary::cos, Unary::tanh>;

inline constexpr OperationSet folds =
    set_of<FoldOperation::sum, FoldOperation::min, FoldOperation::max>;

}  // namespace packed

}  // namespace kp::arrays
