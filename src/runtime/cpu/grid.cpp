#include "runtime/cpu/grid.hpp"

#include <algorithm>

namespace kp::cpu {
namespace {

/// What a strip keeps between its barriers should stay in the second-level cache.
constexpr std::size_t max_strip_bytes = 128 << 10;
/// A launch can be interrupted only between strips.
constexpr std::size_t max_threads_in_strip = 32768;

std::size_t shared_bytes_in_strip(const abi::Context& launch) {
  constexpr std::size_t unit = abi::strip_shared_alignment;
  const std::size_t bytes = launch.static_shared_bytes + launch.dynamic_shared_bytes;
  return (bytes + unit - 1) / unit * unit;
}

std::uint32_t longest_strip(const abi::Variant& variant, const abi::Context& launch) {
  if (variant.strip_threads == 0 || launch.grid_size[0] == 1) {
    return 1;
  }

  const Shape& block = launch.block_size;
  const std::size_t bytes =
      shared_bytes_in_strip(launch) + std::size_t{variant.scratch_bytes} * launch.group_count;
  const auto wanted = std::min<std::size_t>(
      {variant.strip_threads / block[0], max_threads_in_strip / (block[0] * block[1] * block[2]),
       max_strip_bytes / std::max<std::size_t>(bytes, 1)});

  // Blocks that share their groups take no more memory than one.
  const std::size_t in_one_group = variant.fuses_rows != 0 ? variant.width / block[0] : 0;
  return std::clamp<std::size_t>(std::max(wanted, in_one_group), 1, launch.grid_size[0]);
}

}  // namespace

Grid::Grid(KernelHandle handle, const abi::Variant& variant, const abi::Context& prototype,
           std::span<const Extent> buffers)
    : handle(handle),
      variant(variant),
      prototype(prototype),
      buffers(buffers),
      block_count(std::uint64_t{prototype.grid_size[0]} * prototype.grid_size[1] *
                  prototype.grid_size[2]),
      block_threads(prototype.block_size[0] * prototype.block_size[1] * prototype.block_size[2]),
      strip_blocks(longest_strip(variant, prototype)) {}

std::size_t Grid::shared_bytes() const {
  return (strip_blocks - 1) * shared_bytes_in_strip(prototype) + prototype.static_shared_bytes +
         prototype.dynamic_shared_bytes;
}

std::size_t Grid::scratch_bytes() const {
  const bool share_groups =
      variant.fuses_rows != 0 && strip_blocks * prototype.block_size[0] <= variant.width;
  return std::size_t{variant.scratch_bytes} * prototype.group_count *
         (share_groups ? 1 : strip_blocks);
}

Grid::Range Grid::claim() {
  std::uint64_t begin = next_block_;
  while (begin < block_count && !failed_) {
    const std::uint64_t share =
        (block_count - begin) / (thread_count() == 1 ? 1 : 4 * thread_count());
    const std::uint64_t end = begin + (variant.suspends != 0 || share == 0 ? 1 : share);
    if (next_block_.compare_exchange_weak(begin, end)) {
      return {begin, end};
    }
  }
  return {};
}

Shape Grid::block_index(std::uint64_t number) const {
  const Shape& size = prototype.grid_size;
  const std::uint64_t row = number / size[0];
  return {static_cast<std::uint32_t>(number % size[0]), static_cast<std::uint32_t>(row % size[1]),
          static_cast<std::uint32_t>(row / size[1])};
}

std::uint32_t Grid::arrive() {
  const std::lock_guard lock(mutex_);
  const std::uint32_t phase = phase_;
  ++arrived_;
  open_barrier_if_full();
  return phase;
}

void Grid::leave() {
  const std::lock_guard lock(mutex_);
  ++left_;
  open_barrier_if_full();
}

void Grid::open_barrier_if_full() {
  if (arrived_ + left_ == block_count) {
    arrived_ = 0;
    ++phase_;
  }
}

void Grid::fail(const std::string& message, Fault fault) {
  const std::lock_guard lock(mutex_);
  if (!failed_) {
    failure_ = message;
    fault_ = fault;
    failed_ = true;
  }
}

}  // namespace kp::cpu
