// What the threads that work on one launch have in common.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>

#include "core/cpu_abi.hpp"
#include "runtime/cpu/children.hpp"
#include "runtime/cpu/executor.hpp"

namespace kp::cpu {

class Grid {
 public:
  /// Linear block numbers.
  struct Range {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };

  Grid(KernelHandle handle, const abi::Variant& variant, const abi::Context& prototype,
       std::span<const Extent> buffers);

  const KernelHandle handle;
  const abi::Variant& variant;
  /// The fields of the context that are the same for every block.
  const abi::Context prototype;
  const std::span<const Extent> buffers;
  const std::uint64_t block_count;
  const std::uint32_t block_threads;
  const std::uint32_t strip_blocks;  ///< The most that one call of the entry point runs.

  /// What a task needs for that many.
  [[nodiscard]] std::size_t shared_bytes() const;
  [[nodiscard]] std::size_t scratch_bytes() const;

  /// Whether it was built with `--cpu-races`. One thread then runs all blocks.
  [[nodiscard]] bool is_watched() const {
    return (handle.kernel->flags & abi::kernel_watched) != 0;
  }

  /// The next blocks to run, in order: many at first, and fewer toward the end so that all threads
  /// finish together. Blocks that may wait come one at a time. Empty at the end, or after a
  /// failure.
  Range claim();
  [[nodiscard]] bool all_claimed() const { return next_block_ >= block_count; }
  [[nodiscard]] Shape block_index(std::uint64_t number) const;

  /// Counts a block in at the grid's barrier. The block may go on when `phase()` has changed from
  /// the value returned.
  std::uint32_t arrive();
  /// Counts a finished block out of all later barriers.
  void leave();
  [[nodiscard]] std::uint32_t phase() const { return phase_; }

  /// Threads of blocks that were started while an earlier block was waiting.
  std::atomic<std::uint64_t> extra_threads = 0;

  Children children;

  /// Stops the launch. The first message is kept.
  void fail(const std::string& message, Fault fault = Fault::other);
  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] const std::string& failure() const { return failure_; }
  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  void open_barrier_if_full();

  std::atomic<bool> failed_ = false;
  alignas(64) std::atomic<std::uint64_t> next_block_ = 0;
  std::atomic<std::uint32_t> phase_ = 0;
  std::mutex mutex_;
  std::uint64_t arrived_ = 0;
  std::uint64_t left_ = 0;
  std::string failure_;
  Fault fault_ = Fault::other;
};

}  // namespace kp::cpu
