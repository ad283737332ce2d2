#include "array/fold.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>

#include "array/layout.hpp"

namespace kp::arrays {
namespace {

constexpr Index largest_team = 32;
/// One thread combines between these many values in turn. The upper bound limits rounding error.
constexpr Index fewest_per_thread = 16;
constexpr Index most_per_thread = 256;
constexpr Index layers_at_once = 16;
constexpr Index longest_short_gpu_row = 7;

const Array& first_array(const std::vector<Operand>& inputs) {
  return *std::ranges::find_if(inputs, &Operand::array)->array();
}

template <class Change>
void change_arrays(std::vector<Operand>& inputs, Change change) {
  for (Operand& input : inputs) {
    if (input.array() != nullptr) {
      input = change(*input.array());
    }
  }
}

/// Whether the elements of neighbouring rows are closer together than those of one row.
bool lies_across_rows(const Array& input) {
  for (int axis = 0; axis + 1 < input.ndim(); ++axis) {
    const Index stride = std::abs(input.strides()[axis]);
    if (input.shape()[axis] >= 8 && stride != 0 && stride < std::abs(input.strides().back())) {
      return true;
    }
  }
  return false;
}

/// Whether threads had better take a row each: because rows are too short to pay for a team, or on
/// a CPU because they are closer together than columns.
bool suits_layers(const Array& input) {
  const bool on_gpu = input.device().is_gpu();
  const Index columns = input.shape().back();
  const bool is_short = columns <= (on_gpu ? longest_short_gpu_row : layers_at_once);
  return (is_short && input.size() / columns >= largest_team) ||
         (!on_gpu && lies_across_rows(input));
}

Shape with_last_extent(Shape shape, std::int64_t extent) {
  shape.back() = extent;
  return shape;
}

/// For folding the totals that an earlier pass wrote.
FoldPass pass_over_totals(FoldPass pass) {
  return {.operation = pass.operation, .of_partials = true, .totals_only = pass.totals_only};
}

/// Leaves `kept` axes, then those of the others that cannot be merged, then one axis of columns.
void merge_reduced_axes(std::vector<Operand>& inputs, std::size_t kept) {
  const Shape shape = first_array(inputs).shape();
  const bool empty = element_count(std::span(shape).subspan(kept)) == 0;

  // Axes join the columns, from the last one back, for as long as every input runs straight on.
  std::size_t first_merged = shape.size();
  Index columns = 1;
  const auto runs_on = [&](const Operand& input) {
    const Array* array = input.array();
    return array == nullptr ||
           array->strides()[first_merged - 1] == array->strides().back() * columns;
  };
  while (first_merged > kept && (empty || std::ranges::all_of(inputs, runs_on))) {
    columns *= shape[--first_merged];
  }

  change_arrays(inputs, [&](const Array& array) {
    Shape merged = shape;
    Strides strides = array.strides();
    const std::int64_t column_stride = strides.empty() ? 0 : strides.back();
    merged.resize(first_merged);
    strides.resize(first_merged);
    merged.push_back(columns);
    strides.push_back(column_stride);
    return restride(array, std::move(merged), std::move(strides));
  });
}

/// Reduces the last axis of `input`, a few layers at a time so that a CPU prefetches each of them.
void reduce_by_layers(const Fold& fold, const Array& out, const Array& input) {
  const Index stride = input.strides().back();
  const Index layers = input.shape().back();
  const auto run = [&](const Array& totals, const Array& first_layers, Index count) {
    const Operand operands[] = {totals, first_layers};
    Walk walk(totals.shape(), operands);
    fold.run_layers(walk, count, stride);
  };
  if (layers <= layers_at_once) {
    run(out, input.at(0, -1), layers);
    return;
  }

  // Each group of layers gives one layer of totals, and those lie one after the other.
  Strides strides = out.strides();
  strides.push_back(out.size());
  const Shape shape = with_last_extent(input.shape(), blocks(layers, layers_at_once));
  const Array totals = restride(Array(out.stream(), shape, fold.working), shape, strides);

  // The last group may be short.
  const Index last = (shape.back() - 1) * layers_at_once;
  run(totals.slice({.stop = -1}, -1), input.slice({0, last, layers_at_once}, -1), layers_at_once);
  run(totals.at(-1, -1), input.at(last, -1), layers - last);

  reduce_by_layers(fold, out, totals);
}

/// Reduces every axis of `inputs` past those of `out`.
void reduce_into(const Fold& fold, const FoldPass& pass, const Array& out,
                 const std::vector<Operand>& inputs) {
  const Array& input = first_array(inputs);
  const bool one_row_each = input.ndim() == out.ndim() + 1;
  if (one_row_each && fold.try_layers != nullptr && fold.try_layers(fold, out, input)) {
    return;
  }
  if (one_row_each && fold.run_layers && input.size() > 0 && suits_layers(input)) {
    reduce_by_layers(fold, out, input);
    return;
  }

  const auto quick =
      fold.find_row_pass != nullptr ? fold.find_row_pass(fold, inputs) : std::nullopt;
  const Tiling tiling = quick ? quick->tiling : choose_tiling(input);
  const Shape totals_shape = with_last_extent(input.shape(), tiling.segments(input.shape().back()));
  const std::int64_t totals_each = element_count(totals_shape) / out.size();
  const auto run = [&](const Array& totals) {
    Walk walk = fold_walk(totals, 0, inputs);
    if (quick) {
      walk.run_tiled(quick->kernel, tiling, quick->pass);
    } else {
      fold.run(walk, tiling, pass);
    }
  };

  // One pass over rows of a single segment writes the result itself.
  if (one_row_each && totals_each == 1) {
    run(restride(out, totals_shape, contiguous_strides(totals_shape)));
    return;
  }

  // Otherwise each segment gives a total, and the totals are reduced in turn.
  const Array totals(out.stream(), totals_shape, fold.working);
  run(totals);

  Shape flat = out.shape();
  flat.push_back(totals_each);
  reduce_into(fold, pass_over_totals(pass), out,
              {restride(totals, flat, contiguous_strides(flat))});
}

/// Scans the last axis.
void scan_into(const Fold& fold, const FoldPass& pass, const Array& out,
               const std::vector<Operand>& inputs) {
  const Array& input = first_array(inputs);
  Walk walk = fold_walk(out, 0, inputs);
  if (fold.try_dense && fold.try_dense(walk, pass)) {
    return;
  }

  const Tiling tiling = choose_tiling(input);
  const Index segments = tiling.segments(input.shape().back());
  if (segments == 1) {
    fold.run(walk, tiling, pass);
    return;
  }

  // Reduce, then scan: first the total of each segment.
  const Array totals(out.stream(), with_last_extent(input.shape(), segments), fold.working);
  FoldPass totalling = pass;
  totalling.totals_only = true;
  Walk first = fold_walk(totals, 0, inputs);
  fold.run(first, tiling, totalling);

  // The scan of the totals is what each segment carries in from those before it.
  const Array carries(out.stream(), totals.shape(), fold.working);
  scan_into(fold, pass_over_totals(pass), carries, {totals});
  Walk last = fold_walk(out, carries, inputs);
  fold.run(last, tiling, pass);
}

/// Moves the `reduced` axes behind the `kept` ones, with the longest stride first, and merges them.
void move_reduced_axes_last(std::vector<Operand>& inputs, const Axes& kept, Axes reduced) {
  const Array first = first_array(inputs);
  std::erase_if(reduced, [&](int axis) { return first.shape()[axis] == 1; });
  std::ranges::sort(reduced, std::greater(),
                    [&](int axis) { return std::abs(first.strides()[axis]); });

  Axes order = kept;
  order.insert(order.end(), reduced.begin(), reduced.end());
  change_arrays(inputs, [&](const Array& array) { return select_axes(array, order); });
  merge_reduced_axes(inputs, kept.size());
}

}  // namespace

Tiling choose_tiling(const Array& input) {
  const Index columns = input.shape().back();
  const bool on_gpu = input.device().is_gpu();

  // Where rows are closer together than columns, neighbouring threads take a row each.
  const auto useful_threads = std::uint64_t(blocks(columns, on_gpu ? gpu_tile_size : 1));
  const Index team =
      lies_across_rows(input) ? 1 : std::min(Index(std::bit_ceil(useful_threads)), largest_team);
  if (!on_gpu) {
    return {.team = team, .span = team * most_per_thread};
  }

  // A GPU's threads take fewer values each while that is what it takes to fill the GPU.
  const auto even_share = Index(std::bit_floor(std::uint64_t(input.size() / gpu_threads_wanted)));
  return {.team = team, .span = team * std::clamp(even_share, fewest_per_thread, most_per_thread)};
}

Walk fold_walk(const Array& out, const Operand& carries, const std::vector<Operand>& inputs) {
  std::vector<Operand> operands = {out, carries};
  operands.insert(operands.end(), inputs.begin(), inputs.end());
  return Walk::along_last_axis(first_array(inputs).shape(), operands);
}

Axes reduced_axes(const ReduceOptions& options, int ndim) {
  if (options.axes) {
    return normalize_axes(*options.axes, ndim);
  }
  Axes axes(ndim);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

void reduce_last_axis(const Fold& fold, const Array& out, const Array& input) {
  reduce_into(fold, {.operation = fold.pass.operation, .totals_only = true}, out, {input});
}

Array reduce_with(const Fold& fold, std::vector<Operand> inputs, const ReduceOptions& options) {
  const Stream stream = common_stream(fold.name, inputs);
  const Shape shape = common_shape(fold.name, inputs);
  change_arrays(inputs, [&](const Array& array) { return array.broadcast_to(shape); });
  const Axes reduced = reduced_axes(options, static_cast<int>(shape.size()));

  Axes kept;
  Shape result_shape;
  Shape with_ones = shape;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (std::ranges::count(reduced, axis) == 0) {
      kept.push_back(axis);
      result_shape.push_back(shape[axis]);
    } else {
      with_ones[axis] = 1;
    }
  }

  const Array out(stream, result_shape, fold.result);
  if (out.size() > 0) {
    move_reduced_axes_last(inputs, kept, reduced);
    FoldPass pass = fold.pass;
    pass.totals_only = true;
    reduce_into(fold, pass, out, inputs);
  }
  return options.keepdims ? out.reshape(with_ones) : out;
}

Array scan_with(const Fold& fold, std::vector<Operand> inputs, const ScanOptions& options) {
  const Stream stream = common_stream(fold.name, inputs);
  const Shape common = common_shape(fold.name, inputs);

  // With no axis, all elements are scanned as one row.
  change_arrays(inputs, [&](const Array& array) {
    const Array whole = array.broadcast_to(common);
    return options.axis && !common.empty() ? whole : whole.reshape(-1);
  });

  Shape shape = first_array(inputs).shape();
  const int axis = normalize_axis(options.axis.value_or(0), static_cast<int>(shape.size()));
  FoldPass pass = fold.pass;
  pass.exclusive = options.kind != ScanKind::inclusive;
  pass.with_total = options.kind == ScanKind::exclusive_with_total;
  shape[axis] += pass.with_total ? 1 : 0;

  Array out(stream, shape, fold.result);
  if (out.size() > 0) {
    Axes order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[axis], order.back());
    change_arrays(inputs, [&](const Array& array) { return select_axes(array, order); });
    scan_into(fold, pass, select_axes(out, order), inputs);
  }
  return out;
}

}  // namespace kp::arrays
