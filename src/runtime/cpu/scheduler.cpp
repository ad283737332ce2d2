#include "runtime/cpu/scheduler.hpp"

#include <algorithm>
#include <chrono>
#include <list>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/cpu/races/watch.hpp"
#include "runtime/cpu/task.hpp"
#include "runtime/cpu/warp.hpp"

namespace kp::cpu {
namespace {

/// How many threads may be in waiting blocks at once: about twice what the largest GPUs hold.
constexpr std::uint64_t max_resident_threads = 1 << 19;
/// Blocks that have polled memory for this long may be waiting for one that has not started.
constexpr std::chrono::microseconds patience{500};

/// Null unless the launch is watched.
std::unique_ptr<races::BlockWatch> watch_block(races::LaunchWatch* launch) {
  return launch == nullptr ? nullptr : std::make_unique<races::BlockWatch>(*launch);
}

/// Empty slots, for tasks that have the same shared memory.
std::vector<abi::KnownObject> no_known_objects(const Grid& grid) {
  return std::vector<abi::KnownObject>(grid.handle.checked() ? abi::known_object_count : 0);
}

/// The usual case: nothing ever waits, so one task runs block after block.
void run_without_waiting(Task& task) {
  Grid& grid = task.grid;
  const auto entry = grid.variant.entry;
  const bool by_thread = grid.variant.layout == abi::Layout::one_thread;
  for (Grid::Range range = grid.claim(); range.begin != range.end; range = grid.claim()) {
    Shape block = grid.block_index(range.begin);
    while (range.begin != range.end && !grid.failed()) {
      const auto strip = std::min<std::uint64_t>(
          {grid.strip_blocks, range.end - range.begin, task.grid_size[0] - block[0]});
      task.block_index = block;
      task.group_count = grid.prototype.group_count * strip;
      if (task.watch != nullptr) {
        task.watch->begin(range.begin, task.shared);
      }
      do {
        entry(&task);
      } while (by_thread && advance(task.thread_index, task.block_size));
      if (task.watch != nullptr) {
        task.watch->end();
      }

      range.begin += strip;
      block[0] += strip - 1;
      advance(block, task.grid_size);
      if (task.lookout != nullptr && task.lookout->is_due()) {
        task.wait(Wait::turn);  // The check needs the application's stack.
      }
    }
  }
}

/// A block whose tasks may wait.
class Block {
 public:
  Block(Grid& grid, std::uint64_t number, races::LaunchWatch* watch)
      : grid_(grid),
        shared_(allocate_shared(grid)),
        known_objects_(no_known_objects(grid)),
        watch_(watch_block(watch)) {
    const std::size_t count =
        grid.variant.layout == abi::Layout::one_thread ? grid.block_threads : 1;
    const Shape block_index = grid.block_index(number);
    Shape thread_index = {};
    tasks_.reserve(count);
    while (tasks_.size() < count) {
      Task& task = tasks_.emplace_back(grid, shared_);
      task.block_index = block_index;
      task.thread_index = thread_index;
      task.known_objects = known_objects_.data();
      task.block = {tasks_.data(), count};
      advance(thread_index, task.block_size);
    }
    for (std::size_t first = 0; first < count; first += abi::warp_size) {
      warps_.emplace_back(
          std::span(tasks_).subspan(first, std::min<std::size_t>(abi::warp_size, count - first)));
    }
    if (watch_) {
      std::ranges::for_each(tasks_, [&](Task& task) { watch_->attach(task); });
      watch_->begin(number, tasks_.front().shared);
    }
  }

  /// Runs until the block wants another turn, waits for the grid, or has finished.
  Wait run() {
    if (grid_phase_ == grid_.phase()) {
      return Wait::grid;
    }
    if (watch_) {
      watch_->resume();
    }
    if (std::exchange(grid_phase_, std::nullopt)) {
      release(Wait::grid, 0);
    }
    while (!grid_.failed()) {
      std::ranges::for_each(warps_, &Warp::run);
      if (any_waits_for(Wait::turn)) {
        return Wait::turn;
      }
      if (any_waits_for(Wait::barrier) && any_waits_for(Wait::grid)) {
        grid_.fail("deadlock: some threads of a block wait for the block, others for the grid");
      } else if (any_waits_for(Wait::barrier)) {
        release(Wait::barrier, barrier_votes());
      } else if (any_waits_for(Wait::grid)) {
        grid_phase_ = grid_.arrive();
        return Wait::grid;
      } else {
        break;
      }
    }
    if (watch_) {
      watch_->end();
    }
    grid_.leave();
    return Wait::finished;
  }

 private:
  [[nodiscard]] bool any_waits_for(Wait reason) const {
    return std::ranges::any_of(warps_, [&](const Warp& warp) { return warp.waiting(reason); });
  }

  [[nodiscard]] std::uint32_t barrier_votes() const {
    std::uint32_t votes = 0;
    for (const Warp& warp : warps_) {
      votes += warp.barrier_votes();
    }
    return votes;
  }

  void release(Wait reason, std::uint32_t result) {
    for (Warp& warp : warps_) {
      warp.release(reason, result);
    }
    if (watch_ && reason == Wait::grid) {
      watch_->pass_grid_barrier();
    } else if (watch_) {
      watch_->pass_barrier();
    }
  }

  Grid& grid_;
  Pages shared_;
  std::vector<abi::KnownObject> known_objects_;
  std::unique_ptr<races::BlockWatch> watch_;
  std::vector<Task> tasks_;
  std::vector<Warp> warps_;
  std::optional<std::uint32_t> grid_phase_;
};

/// Takes turns among the blocks that this thread has started.
class Residents {
 public:
  Residents(Grid& grid, Lookout* lookout, races::LaunchWatch* watch)
      : grid_(grid), lookout_(lookout), watch_(watch) {}

  void run() {
    while (!grid_.failed() && (!blocks_.empty() || admit())) {
      bool at_grid_barrier = false;
      for (auto block = blocks_.begin(); block != blocks_.end();) {
        const Wait reason = block->run();
        at_grid_barrier |= reason == Wait::grid;
        block = reason == Wait::finished ? retire(block) : std::next(block);
      }
      if (at_grid_barrier || std::chrono::steady_clock::now() - last_change_ > patience) {
        admit_while_waiting(at_grid_barrier);
      }
      if (lookout_ != nullptr && lookout_->is_due()) {
        lookout_->check();
      }
    }
  }

 private:
  bool admit() {
    const Grid::Range range = grid_.claim();
    if (range.begin == range.end) {
      return false;
    }
    grid_.extra_threads += blocks_.empty() ? 0 : grid_.block_threads;
    blocks_.emplace_back(grid_, range.begin, watch_);
    last_change_ = std::chrono::steady_clock::now();
    return true;
  }

  void admit_while_waiting(bool at_grid_barrier) {
    const bool full = grid_.extra_threads >= max_resident_threads;
    if (full && at_grid_barrier && !grid_.all_claimed()) {
      grid_.fail("the grid is too large to synchronize; launch at most " +
                 std::to_string(max_resident_threads) + " threads");
    } else if (full || !admit()) {
      std::this_thread::yield();
    }
  }

  std::list<Block>::iterator retire(std::list<Block>::iterator block) {
    grid_.extra_threads -= blocks_.size() == 1 ? 0 : grid_.block_threads;
    last_change_ = std::chrono::steady_clock::now();
    return blocks_.erase(block);
  }

  Grid& grid_;
  Lookout* lookout_;
  races::LaunchWatch* watch_;
  std::list<Block> blocks_;
  std::chrono::steady_clock::time_point last_change_;
};

}  // namespace

void run_blocks(Grid& grid, Lookout* lookout) {
  const auto watch = grid.is_watched() ? std::make_unique<races::LaunchWatch>(grid) : nullptr;
  if (grid.variant.suspends != 0) {
    Residents(grid, lookout, watch.get()).run();
    return;
  }

  const auto block_watch = watch_block(watch.get());
  const Pages shared = allocate_shared(grid);
  Task task(grid, shared);
  task.lookout = lookout;
  std::vector<abi::KnownObject> known_objects = no_known_objects(grid);
  task.known_objects = known_objects.data();
  if (block_watch) {
    block_watch->attach(task);
  }
  task.start(run_without_waiting);
  while (task.resume() == Wait::turn && lookout != nullptr) {
    lookout->check();
  }
}

}  // namespace kp::cpu
