#include "array/packed_reduce.hpp"

#include <algorithm>
#include <bit>

#include "array/builtin.hpp"
#include "array/layout.hpp"
#include "array/packed.hpp"
#include "array/short_rows.hpp"
#include "array/types.hpp"

namespace kp::arrays {
namespace {

/// A GPU thread folds between these many packets: enough to pay for its start and for its share of
/// the team's total, and few enough to make many blocks.
constexpr Index fewest_packets = 8;
constexpr Index most_packets = 32;

constexpr Index cpu_layer_group = 64;

/// A layer of fewer elements than the first is joined with others, to have at least the second.
constexpr Index narrow_layer = 256;
constexpr Index wide_layer = 1024;
/// With fewer wide layers, their totals would be much of the work.
constexpr Index fewest_wide_layers = 64;

/// What a packed kernel is asked, to get the result of a fold.
struct PackedFold {
  ScalarType stored;
  FoldOperation operation;
};

std::optional<PackedFold> packed_fold(const Fold& fold, ScalarType stored) {
  auto operation = static_cast<FoldOperation>(fold.pass.operation);
  const bool integers = kind_of(stored) <= Kind::integer && kind_of(fold.working) == Kind::integer;
  if (!integers && working_type(stored) != fold.working) {
    return std::nullopt;
  }

  if (stored == ScalarType::boolean) {
    stored = ScalarType::uint8;
  }
  if (stored == ScalarType::uint64 && operation == FoldOperation::sum) {
    stored = ScalarType::int64;
  }
  if (stored == ScalarType::uint8 && operation >= FoldOperation::any) {
    operation = operation == FoldOperation::any ? FoldOperation::max : FoldOperation::min;
  }

  if (!is_in(packed::folds, operation) || stored == ScalarType::uint64 ||
      kind_of(stored) == Kind::complex) {
    return std::nullopt;
  }
  return PackedFold{stored, operation};
}

/// Whether each row of `factors` is contiguous, and starts where that of `values` does in a packet.
bool are_in_step(const Array& values, const Array& factors) {
  const Index width = packet_width(values.device(), values.type());
  const auto place = [&](const Array& array) {
    return reinterpret_cast<std::uintptr_t>(array.data()) / size_of(array.type()) % width;
  };
  const auto agree = [&](Index a, Index b) { return (a - b) % width == 0; };
  return factors.type() == values.type() && factors.strides().back() == 1 &&
         place(values) == place(factors) &&
         std::ranges::equal(values.strides(), factors.strides(), agree);
}

/// How many packets each GPU thread takes: fewer while that is what it takes to fill the GPU.
Index packets_each(const Array& input, Index width) {
  const auto even_share = std::bit_floor(std::uint64_t(input.size() / width / gpu_threads_wanted));
  return std::clamp(Index(even_share), fewest_packets, most_packets);
}

Tiling gpu_row_tiling(const Array& input) {
  const Index width = packet_width(input.device(), input.type());
  const Index packets = blocks(input.shape().back(), width);

  // A team stays within a warp, where it needs no barrier, until its threads have plenty each.
  const auto team_for = [&](Index each) {
    return Index(std::bit_ceil(std::uint64_t(blocks(packets, each))));
  };
  const Index team =
      std::clamp<Index>(team_for(fewest_packets), std::min(team_for(fewest_packets / 2), warp_size),
                        dense_reduce_threads);

  // A row that one block can take is not worth a second pass.
  const bool is_one_segment = packets <= team * most_packets;
  const Index each = is_one_segment ? most_packets : packets_each(input, width);
  return {.team = team, .span = team * each * width};
}

/// A block's threads along the columns and across the layers, and the layers that it takes.
struct LayerTiling {
  Index team;
  Index depth;
  Index span;
  Index group_size;
};

LayerTiling gpu_layer_tiling(const Array& input, Index columns) {
  const Index width = packet_width(input.device(), input.type());
  const Index layers = input.shape().back();

  // With many layers, one warp takes a block's columns and the others the same of other layers.
  const auto shares = Index(std::bit_floor(std::uint64_t(layers / fewest_packets)));
  const Index warps = dense_reduce_threads / warp_size;
  const Index team =
      std::min(columns / width, dense_reduce_threads / std::clamp<Index>(shares, 1, warps));
  const Index depth = std::min(dense_reduce_threads / team, layers);

  const bool is_one_group = layers <= depth * most_packets;
  const Index each = is_one_group ? most_packets : packets_each(input, width);
  return {.team = team, .depth = depth, .span = team * width, .group_size = depth * each};
}

/// `layers`, which lie one after the other, with their axis last.
Array layers_last(const Array& layers, const Shape& layer, Index count) {
  Shape shape = layer;
  Strides strides = contiguous_strides(layer);
  shape.push_back(count);
  strides.push_back(element_count(layer));
  return restride(layers, std::move(shape), std::move(strides));
}

/// Reduces narrow layers that lie one after the other, as fewer and wider ones. Their totals, and
/// the layers that are left over, are then few enough for any kernel.
bool try_joined_layers(const Fold& fold, const Array& out, const Array& input) {
  const Index columns = out.size();
  const Index layers = input.shape().back();
  const Index joined = rows_to_join(columns, wide_layer);
  const bool is_awkward =
      columns < narrow_layer || columns % packet_width(out.device(), input.type()) != 0;
  if (!is_awkward || layers < fewest_wide_layers * joined || input.strides().back() != columns ||
      !input.at(0, -1).is_contiguous()) {
    return false;
  }

  const Index wide = joined * columns;
  const Index rest = layers % joined * columns;
  const Array totals(out.stream(), wide + rest, fold.working);
  reduce_last_axis(fold, restride(totals, {wide}, {1}),
                   layers_last(input, {wide}, layers / joined));
  restride(totals, {rest}, {1}, wide).assign(restride(input, {rest}, {1}, input.size() - rest));
  reduce_last_axis(fold, out, layers_last(totals, out.shape(), totals.size() / columns));
  return true;
}

}  // namespace

Kernel reduce_kernel(std::string name, ScalarType type, Device device) {
  return builtin_kernel(reduce_pack(), "kp_reduce", std::move(name), type, device);
}

std::optional<RowPass> find_packed_row_pass(const Fold& fold, const std::vector<Operand>& inputs) {
  const Array& values = *inputs.front().array();
  const std::optional<PackedFold> packed = packed_fold(fold, values.type());
  if (!packed || values.size() == 0 || values.strides().back() != 1) {
    return std::nullopt;
  }
  const bool is_product = inputs.size() > 1;
  const bool has_products = size_of(values.type()) >= 4 || values.type() == ScalarType::float16;
  if (is_product && (!has_products || !are_in_step(values, *inputs[1].array()))) {
    return std::nullopt;
  }

  const bool on_gpu = values.device().is_gpu();
  const Tiling tiling = on_gpu ? gpu_row_tiling(values) : choose_tiling(values);
  if (!on_gpu && tiling.team != warp_size) {
    return std::nullopt;
  }
  return RowPass{.kernel = reduce_kernel("row_reduce", packed->stored, values.device()),
                 .tiling = tiling,
                 .pass = {.operation = static_cast<int>(packed->operation), .product = is_product}};
}

bool try_packed_layers(const Fold& fold, const Array& out, const Array& input) {
  const std::optional<PackedFold> packed = packed_fold(fold, input.type());
  if (!packed || out.size() == 1 || input.size() == 0 || input.strides().back() == 1) {
    return false;
  }
  if (try_joined_layers(fold, out, input)) {
    return true;
  }

  // The layers must be in whole packets, and fill most of a block.
  const bool on_gpu = out.device().is_gpu();
  const Index width = packet_width(out.device(), input.type());
  const Index count = input.shape().back();
  const Index stride = input.strides().back();
  const Operand operands[] = {out, input.at(0, -1)};
  const Walk walk(out.shape(), operands);
  std::optional<PackedPlan> plan = packed_plan(walk, 2, width);
  if (!plan || plan->operands[1].column_stride == 0 || plan->columns % width != 0 ||
      stride % width != 0) {
    return false;
  }
  LayerTiling tiling{warp_size, 1, cpu_layer_span, cpu_layer_group};
  if (on_gpu) {
    tiling = gpu_layer_tiling(input, plan->columns);
  }
  if (on_gpu ? tiling.team * tiling.depth < dense_reduce_threads / 2 : plan->columns < warp_size) {
    return false;
  }

  // Each group of layers gives one layer of totals. A single group gives the result.
  const Index groups = blocks(count, tiling.group_size);
  if (groups > most_grid_layers) {
    return false;
  }
  const Array totals = groups == 1 ? out : Array(out.stream(), groups * out.size(), fold.working);
  plan->operands[0].data = totals.data();
  const Layers layers{.operation = static_cast<int>(packed->operation),
                      .result = static_cast<Storage>(totals.type()),
                      .count = count,
                      .stride = stride,
                      .group_size = tiling.group_size,
                      .totals_stride = out.size()};
  LaunchConfig config{.grid = cut_into_blocks(*plan, tiling.span, 1),
                      .block = {tiling.team, tiling.depth}};
  config.grid.y = static_cast<unsigned>(groups);
  walk.launch(reduce_kernel("packed_layers", packed->stored, out.device()), config, *plan, layers);
  if (groups > 1) {
    reduce_last_axis(fold, out, layers_last(totals, out.shape(), groups));
  }
  return true;
}

}  // namespace kp::arrays
