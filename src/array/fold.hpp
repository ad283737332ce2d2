#pragma once

// Splits reductions and scans, built in or a user's own, into passes of the kernels in fold.cuh.

#include <functional>
#include <optional>
#include <vector>

#include "array/walk.hpp"
#include "kernelpack/array/reductions.hpp"

namespace kp::arrays {

/// A kernel that does a reduction's pass over contiguous rows, and the tiling that suits it.
struct RowPass {
  Kernel kernel;
  Tiling tiling;
  FoldPass pass;
};

struct Fold {
  std::string_view name;
  ScalarType result;
  /// What the kernels compute in, and so the type of the totals between passes.
  ScalarType working;
  FoldPass pass{};

  /// Launches one pass. A scan's gives totals or results, as `pass.totals_only` says.
  std::function<void(Walk& walk, Tiling tiling, const FoldPass& pass)> run;
  /// If there is a quicker way to scan a contiguous row, does the whole job and returns true.
  std::function<bool(Walk& walk, const FoldPass& pass)> try_dense;
  /// A quicker kernel than `run` has for a reduction's pass over these inputs, if there is one.
  std::optional<RowPass> (*find_row_pass)(const Fold& fold,
                                          const std::vector<Operand>& inputs) = nullptr;
  /// If there is a quicker way to reduce the last axis of `input`, where that is not the contiguous
  /// one, does the whole job and returns true.
  bool (*try_layers)(const Fold& fold, const Array& out, const Array& input) = nullptr;
  /// If set, reduces `count` layers of an elementwise walk's input, which are `stride` apart.
  std::function<void(Walk& walk, Index count, Index stride)> run_layers;
};

/// Neighbouring threads take neighbouring elements: along the columns, or else across the rows.
Tiling choose_tiling(const Array& input);

/// One pass along the last axis of `inputs`, with its operands in the order of `FoldOperand`.
Walk fold_walk(const Array& out, const Operand& carries, const std::vector<Operand>& inputs);

/// Throws if one of `axes` is empty, for the reductions that must choose an element.
void check_has_elements(std::string_view who, const Array& x, const Axes& axes);

/// The axes that `options` reduce, in no particular order.
Axes reduced_axes(const ReduceOptions& options, int ndim);

/// `inputs` are broadcast together. `options.type` is not looked at.
Array reduce_with(const Fold& fold, std::vector<Operand> inputs, const ReduceOptions& options);
Array scan_with(const Fold& fold, std::vector<Operand> inputs, const ScanOptions& options);

/// For a built-in fold of one input. `out` is contiguous, and has the other axes of `input`.
void reduce_last_axis(const Fold& fold, const Array& out, const Array& input);

/// The sum of `a * b` over `axes` of their common shape, with no array of the products.
Array sum_products(std::string_view who, const Array& a, const Array& b, const Axes& axes);

/// The fold of a built-in reduction of elements that are converted to `type`.
Fold builtin_fold(FoldOperation operation, ScalarType type);

/// `x`, converted if the kernels' own conversion to the type of the fold would differ from NumPy's.
/// Sets `type` if it is not set.
Array fold_input(FoldOperation operation, const Array& x, std::optional<ScalarType>& type);

/// Whether the first input is a row that a GPU has a dense kernel for, which computes in `working`.
bool has_dense_fold(const Walk& walk, ScalarType working);

/// Whether a CPU can use the kernels that fold contiguous rows with whole warps.
bool is_row_fold(const Walk& walk, Tiling tiling, const FoldPass& pass, ScalarType working);

}  // namespace kp::arrays
