#include "array/walk.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "array/sharing.hpp"
#include "runtime/ordering.hpp"
#include "system/text.hpp"

namespace kp::arrays {
namespace {

static_assert(int(Storage::boolean) == int(ScalarType::boolean) &&
              int(Storage::float16) == int(ScalarType::float16) &&
              int(Storage::float32) == int(ScalarType::float32) &&
              int(Storage::complex128) == int(ScalarType::complex128));

constexpr Index gpu_tile_rounds = 4;
/// The SIMD width of the elementwise kernels. A wider team would pass over its memory in turns.
constexpr Index cpu_team = 16;
/// With fewer columns most lanes would idle, so they take a row each instead.
constexpr Index fewest_columns = 8;
constexpr Index cpu_block_threads = 1024;

Index gpu_rounds(Index threads, Index most) {
  return std::clamp<Index>(threads / gpu_threads_wanted, 1, most);
}

struct Dimension {
  Index extent = 1;
  Index strides[max_operands] = {};
};

Dimension dimension_of(const Shape& shape, std::size_t axis, std::span<const Operand> operands) {
  Dimension dimension{.extent = shape[axis]};
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (const Array* array = operands[k].array()) {
      const std::ptrdiff_t own = array->ndim() - (std::ssize(shape) - std::ptrdiff_t(axis));
      dimension.strides[k] = own >= 0 && array->shape()[own] != 1 ? array->strides()[own] : 0;
    }
  }
  return dimension;
}

/// Joins each dimension to the faster one before it, where all operands run straight on.
void merge_neighbours(std::vector<Dimension>& dimensions) {
  for (std::size_t next = dimensions.size(); next-- > 1;) {
    Dimension& inner = dimensions[next - 1];
    const auto runs_on = [&](Index outer, Index stride) { return outer == stride * inner.extent; };
    if (std::ranges::equal(dimensions[next].strides, inner.strides, runs_on)) {
      inner.extent *= dimensions[next].extent;
      dimensions.erase(dimensions.begin() + std::ptrdiff_t(next));
    }
  }
}

/// The dimensions of the first `axes` axes that are longer than 1, from the last to the first.
std::vector<Dimension> long_dimensions(const Shape& shape, std::size_t axes,
                                       std::span<const Operand> operands) {
  std::vector<Dimension> dimensions;
  for (std::size_t axis = axes; axis-- > 0;) {
    if (shape[axis] != 1) {
      dimensions.push_back(dimension_of(shape, axis, operands));
    }
  }
  return dimensions;
}

/// Puts first the dimension in which that operand's elements are closest together.
void sort_by_stride(std::vector<Dimension>& dimensions, int operand) {
  std::ranges::sort(dimensions, {}, [&](const Dimension& dimension) {
    return std::abs(dimension.strides[operand]);
  });
}

void set_dimensions(Plan<max_operands>& plan, int operand_count, const Dimension& column,
                    const std::vector<Dimension>& rows) {
  Space& space = plan.space;
  space.columns = column.extent;
  for (int k = 0; k < operand_count; ++k) {
    plan.operands[k].column_stride = column.strides[k];
  }

  space.rows = 1;
  for (const Dimension& row : rows) {
    for (int k = 0; k < operand_count; ++k) {
      plan.operands[k].row_strides[space.row_rank] = row.strides[k];
    }
    space.row_shape[space.row_rank++] = row.extent;
    space.rows *= row.extent;
  }
}

/// Whether neighbouring rows are closer together than neighbouring columns.
bool is_transposed(const Access& access) {
  return access.row_strides[0] != 0 &&
         std::abs(access.row_strides[0]) < std::abs(access.column_stride);
}

}  // namespace

DenseLaunch dense_launch(const Stream& stream, Index elements, std::size_t element_size,
                         Index most_gpu_rounds) {
  const bool on_gpu = stream.device().is_gpu();
  const Index packets = on_gpu ? blocks(elements, packet_bytes / Index(element_size)) : elements;
  const Index threads = on_gpu ? gpu_block_threads : warp_size;
  const Index rounds = on_gpu ? gpu_rounds(packets, most_gpu_rounds) : cpu_block_elements / threads;
  return {{.grid = blocks(packets, threads * rounds), .block = threads, .stream = stream},
          static_cast<int>(rounds)};
}

Walk::Walk(const Shape& shape, std::span<const Operand> operands)
    : Walk(shape, operands, Columns::any_axis) {}

Walk Walk::along_last_axis(const Shape& shape, std::span<const Operand> operands) {
  return {shape, operands, Columns::last_axis};
}

Walk Walk::by_element(const Array& array) {
  const Operand operand = array;
  return {array.shape(), {&operand, 1}, Columns::none};
}

Walk::Walk(const Shape& shape, std::span<const Operand> operands, Columns columns)
    : operand_count_(static_cast<int>(operands.size())),
      stream_(std::ranges::find_if(operands, &Operand::array)->array()->stream()) {
  for (int k = 0; k < operand_count_; ++k) {
    Access& access = plan_.operands[k];
    if (const Array* array = operands[k].array()) {
      access.data = array->data();
      access.storage = static_cast<Storage>(array->type());
      if (needs_ordering(*array, stream_)) {
        shared_.push_back(*array);
      }
    } else {
      std::memcpy(access.constant, operands[k].number()->bytes().data(), sizeof access.constant);
    }
  }

  // Every axis is one of rows, but for a fold's last. They are taken in the order of memory, unless
  // the kernel counts elements.
  const bool is_fold = columns == Columns::last_axis;
  std::vector<Dimension> rows = long_dimensions(shape, shape.size() - (is_fold ? 1 : 0), operands);
  if (columns != Columns::none) {
    sort_by_stride(rows, is_fold ? fold_first_input : 0);
  }
  merge_neighbours(rows);

  // An elementwise kernel takes the fastest of them for its columns, or the next if it is short.
  Dimension column;
  if (is_fold) {
    column = dimension_of(shape, shape.size() - 1, operands);
  } else if (columns == Columns::any_axis && !rows.empty()) {
    column = rows.front();
    rows.erase(rows.begin());
    if (column.extent < fewest_columns && !rows.empty() && rows.front().extent >= warp_size) {
      std::swap(column, rows.front());
    }
  }
  set_dimensions(plan_, operand_count_, column, rows);

  // A fold of no columns still writes its identity to each row.
  if (!is_fold && column.extent == 0) {
    plan_.space.rows = 0;
  }
}

bool Walk::is_dense(int operand, ScalarType type) const {
  const Access& access = plan_.operands[operand];
  const bool aligned = reinterpret_cast<std::uintptr_t>(access.data) % packet_bytes == 0;
  return plan_.space.rows == 1 && access.storage == static_cast<Storage>(type) &&
         (access.column_stride == 1 || plan_.space.columns == 1) && (aligned || !device().is_gpu());
}

void Walk::skip_columns(Index count) {
  plan_.space.columns -= count;
  for (Access& access : std::span(plan_.operands, operand_count_)) {
    if (access.storage != Storage::constant) {
      const auto size = static_cast<Index>(size_of(static_cast<ScalarType>(access.storage)));
      access.data = static_cast<std::byte*>(access.data) + count * access.column_stride * size;
    }
  }
}

Tiling Walk::elementwise_tiling() const {
  const Index columns = plan_.space.columns;
  // A transposed operand is taken in squares, so that each cache line is fetched once.
  const bool transposed =
      plan_.space.row_shape[0] >= warp_size / 2 &&
      std::any_of(plan_.operands, plan_.operands + operand_count_, is_transposed);

  // Short rows that were turned into columns share cache lines, so one block takes them all.
  const Index across =
      is_transposed(plan_.operands[0]) ? std::max<Index>(plan_.space.row_shape[0], 1) : 1;
  if (!device().is_gpu()) {
    const Index span = std::max(cpu_block_elements / across / cpu_team, Index(1)) * cpu_team;
    return {.team = std::min(columns, cpu_team), .span = transposed ? warp_size : span};
  }

  const Index widest = std::max(gpu_block_threads / across / warp_size, Index(1)) * warp_size;
  const Index team = std::min<Index>(blocks(columns, gpu_tile_size),
                                     transposed ? warp_size / gpu_tile_size : widest);
  const Index rounds = transposed ? 1 : gpu_rounds(size() / gpu_tile_size, gpu_tile_rounds);
  return {.team = team, .span = team * gpu_tile_size * rounds};
}

LaunchConfig Walk::lay_out(Tiling tiling) {
  Space& space = plan_.space;

  // A block has one team for each of its rows, and takes one segment of each.
  const Index segment_size = std::clamp<Index>(space.columns, 1, tiling.span);
  const Index rows_wanted = device().is_gpu() ? gpu_block_threads / tiling.team
                                              : std::min(cpu_block_elements / segment_size,
                                                         cpu_block_threads / tiling.team);

  // A fold's shuffles need whole warps.
  const Index rows_per_warp =
      std::has_single_bit(std::uint64_t(tiling.team)) ? blocks(warp_size, tiling.team) : 1;
  const Index rows =
      blocks(std::clamp<Index>(rows_wanted, 1, space.rows), rows_per_warp) * rows_per_warp;

  const Index segments = tiling.segments(space.columns);
  space.span = tiling.span;
  space.segments = static_cast<unsigned>(segments);
  return {.grid = blocks(space.rows, rows) * segments, .block = {tiling.team, rows}};
}

Argument Walk::plan_argument(const Kernel& kernel) const {
  const std::size_t size = std::min<std::size_t>(kernel.info().parameters.at(0).size, sizeof plan_);
  return Argument::bytes({.data = &plan_, .size = size});
}

void Walk::launch_with(const Kernel& kernel, LaunchConfig config,
                       std::initializer_list<Argument> arguments) const {
  detail::require_usable(stream_);
  for (const Array& array : shared_) {
    begin_use(array, stream_);
  }

  config.stream = stream_;
  kernel.launch_with(config, {arguments.begin(), arguments.size()});

  for (const Array& array : shared_) {
    end_use(array, stream_);
  }
}

}  // namespace kp::arrays
