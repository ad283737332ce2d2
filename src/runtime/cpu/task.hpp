// One call of a kernel's entry point.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>

#include "core/cpu_abi.hpp"
#include "runtime/cpu/fiber.hpp"
#include "runtime/cpu/grid.hpp"
#include "runtime/cpu/lookout.hpp"
#include "runtime/cpu/pages.hpp"

namespace kp::cpu {

namespace races {
class BlockWatch;
}

/// Why a task gave control back.
enum class Wait : std::uint8_t { turn, warp, barrier, grid, finished };

/// The operands of the operation that a task waits in.
struct Operands {
  abi::WarpOperation operation = {};
  std::uint32_t site = 0;
  std::uint32_t mask = 0;
  std::uint32_t source = 0;
  std::uint64_t value = 0;
};

/// A thread in the simple form, or a whole block in SIMD form. Tasks run on stacks of their own, so
/// that they can wait or fail at any depth, and need nothing of the application's stack.
class Task : public abi::Context {
 public:
  /// `shared` is from `allocate_shared`.
  Task(Grid& grid, const Pages& shared);

  /// Makes the task call `body` when it is next resumed. `color` staggers the stacks of a block,
  /// which would otherwise all compete for the same cache sets.
  void start(void (*body)(Task&), unsigned color = 0);
  [[nodiscard]] bool started() const { return body_ != nullptr; }
  /// Runs the task until it waits. A finished task gives up its stack.
  Wait resume() {
    const auto reason = static_cast<Wait>(keeps_track_ ? resume_tracked() : fiber_.resume(result));
    if (reason == Wait::finished) {
      stack_ = {};
    }
    return reason;
  }
  void prefetch() const { fiber_.prefetch(); }
  /// From within the task: waits, and returns `result` as the scheduler left it.
  std::uint32_t wait(Wait reason) { return fiber_.suspend(static_cast<std::uint32_t>(reason)); }

  /// The task that this thread is in, if any, once `keep_track` has been called.
  static Task* running();
  static void keep_track();

  Grid& grid;
  Lookout* lookout = nullptr;
  races::BlockWatch* watch = nullptr;  ///< With `--cpu-races`.
  std::span<const Task> block;         ///< All the block's tasks, if it has several.
  Operands operands;
  std::uint32_t result = 0;

 private:
  std::uint32_t resume_tracked();

  static inline std::atomic<bool> keeps_track_ = false;
  void (*body_)(Task&) = nullptr;
  Pages stack_;
  Fiber fiber_;
};

/// "thread (5,0,0) of block (1,0,0)".
std::string describe_thread(const Shape& thread, const Shape& block);

/// Shared memory for one block of `grid`.
Pages allocate_shared(const Grid& grid);

/// Steps `index` through `size`, x fastest. Returns false when it wraps round to zero.
inline bool advance(Shape& index, const Shape& size) {
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    if (++index[axis] < size[axis]) {
      return true;
    }
    index[axis] = 0;
  }
  return false;
}

}  // namespace kp::cpu
