#include "frameworks/warp_layout.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "runtime/cpu/executor.hpp"
#include "system/bytes.hpp"
#include "system/text.hpp"

namespace kp::frameworks {
namespace {

constexpr std::int64_t max_extent = std::numeric_limits<std::int32_t>::max();

bool counts_blocks(const WarpDescription& kernel, const detail::WarpLaunchView& launch) {
  const std::span extents = launch.extents;
  const bool spells_out_block =
      extents.size() > kernel.dimensions && extents.back() == kernel.block;
  return launch.tiled.value_or(kernel.tiles == WarpDescription::Tiles::blocks && !spells_out_block);
}

}  // namespace

WarpBounds::WarpBounds(const WarpDescription& kernel, const detail::WarpLaunchView& launch)
    : kernel_(kernel) {
  const bool tiled = counts_blocks(kernel, launch);
  const std::size_t most = warp_max_dimensions - (tiled ? 1 : 0);
  if (launch.extents.empty() || launch.extents.size() > most) {
    fail(ErrorKind::invalid_argument, "A {}launch of {} needs a dim of 1 to {} extents, not {}.",
         tiled ? "tiled " : "", kernel.name, most, launch.extents.size());
  }
  // Warp would run such a kernel several times over, which is how a [grid, block] goes wrong.
  const auto unread =
      launch.extents.subspan(std::min<std::size_t>(kernel.dimensions, launch.extents.size()));
  if (!launch.tiled && kernel.tiles == WarpDescription::Tiles::none &&
      std::ranges::any_of(unread, [](std::int64_t extent) { return extent > 1; })) {
    fail(ErrorKind::invalid_argument,
         "{} is a Warp kernel whose wp.tid() has {}, but its dim has {}. It takes no grid or "
         "block. If each index is to run several times, set `tiled` to false.",
         kernel.name, counted(kernel.dimensions, "dimension"), launch.extents.size());
  }
  const auto append = [&](std::int64_t extent) {
    if (extent < 0 || extent > max_extent) {
      fail(ErrorKind::invalid_argument, "The dim of {} has the extent {}; each must be 0 to {}.",
           kernel.name, extent, max_extent);
    }
    if (__builtin_mul_overflow(threads_, extent, &threads_) || threads_ > max_extent << 16) {
      fail(ErrorKind::limit, "The dim of {} is more than 2^47 threads.", kernel.name);
    }
    shape_[dimensions_++] = static_cast<std::int32_t>(extent);
  };
  std::ranges::for_each(launch.extents, append);
  if (tiled) {
    append(kernel.block);
  }
  lay_out();
}

WarpBounds::WarpBounds(const WarpDescription& kernel, const std::byte* bounds) : kernel_(kernel) {
  const auto take = [&](auto& field) {
    size_ = round_up(size_, sizeof field);
    std::memcpy(&field, bounds + size_, sizeof field);
    size_ += sizeof field;
  };
  if (kernel.abi == WarpDescription::Abi::before_1_14) {
    std::ranges::for_each(shape_, take);
    take(dimensions_);
    take(threads_);
  } else {
    std::int64_t sharing = 1;
    std::ranges::for_each(std::span(shape_).first(kernel.dimensions), take);
    take(threads_);
    take(sharing);
    dimensions_ = kernel.dimensions + (sharing > 1 ? 1 : 0);
  }
  std::memcpy(bytes_.data(), bounds, size_);
}

void WarpBounds::lay_out() {
  const auto append = [&](auto field) {
    size_ = (size_ + sizeof field - 1) / sizeof field * sizeof field;
    std::memcpy(bytes_.data() + size_, &field, sizeof field);
    size_ += sizeof field;
  };
  if (kernel_.abi == WarpDescription::Abi::before_1_14) {
    std::ranges::for_each(shape_, append);
    append(dimensions_);
    append(threads_);
    return;
  }
  // Extents that wp.tid() does not read make several threads share each coordinate.
  std::int64_t sharing = 1;
  for (std::uint32_t axis = 0; axis < warp_max_dimensions; ++axis) {
    if (axis < kernel_.dimensions) {
      append(shape_[axis]);
    } else if (!empty()) {
      sharing *= shape_[axis];
    }
  }
  append(threads_);
  append(sharing);
}

LaunchConfig WarpBounds::by_threads() const {
  const std::int64_t count = block_count();
  if (kernel_.grid_stride) {
    return {.grid = std::min(count, max_extent), .block = kernel_.block};
  }
  // Without the loop, a thread's place along x is worked out in 32 bits. Whole clusters must fit.
  constexpr std::int64_t max_rows = 65535;
  const std::int64_t x = std::min<std::int64_t>(count, (1 << 24) / kernel_.block / 16 * 16);
  const std::int64_t y = std::min(blocks(count, x), max_rows);
  return {.grid = {x, y, blocks(count, x * y)}, .block = kernel_.block};
}

std::optional<LaunchConfig> WarpBounds::by_rows() const {
  constexpr std::int64_t lanes = 32;
  constexpr std::int64_t largest_block = 256;
  constexpr std::int64_t shortest_row = 4;
  const std::int64_t row = shape_[kernel_.dimensions - 1];
  if (dimensions_ != kernel_.dimensions || row < shortest_row) {
    return std::nullopt;
  }

  // A query of a mesh has a stack in shared memory, with room for the kernel's own block.
  const std::int64_t most = kernel_.objects.empty() ? largest_block : kernel_.block;
  const std::int64_t block = std::min(blocks(row, lanes) * lanes, most);
  const std::int64_t count = blocks(row, block) * (threads_ / row);
  if (count > max_extent) {
    return std::nullopt;
  }
  return LaunchConfig{.grid = count, .block = block};
}

std::optional<LaunchConfig> WarpBounds::by_sums(std::int64_t bytes) const {
  constexpr std::int64_t block = 32;
  constexpr std::int64_t most_bytes = 256 << 10;
  constexpr std::int64_t blocks_per_core = 8;

  if (!kernel_.objects.empty() && kernel_.block < block) {
    return std::nullopt;
  }
  const std::int64_t row = shape_[dimensions_ - 1];
  const std::int64_t cores = cpu::thread_count();
  // A block's copy pays for itself once it has served about a thread for each byte.
  const std::int64_t count = std::min(threads_ / std::max(bytes, block), cores * blocks_per_core);
  if (bytes > most_bytes || count < cores || blocks(row, block) * (threads_ / row) > max_extent) {
    return std::nullopt;
  }
  return LaunchConfig{
      .grid = count, .block = block, .shared_bytes = static_cast<std::size_t>(bytes)};
}

}  // namespace kp::frameworks
