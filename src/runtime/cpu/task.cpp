#include "runtime/cpu/task.hpp"

namespace kp::cpu {
namespace {

thread_local Task* running_task = nullptr;

}  // namespace

Task* Task::running() {
  return running_task;
}

void Task::keep_track() {
  keeps_track_ = true;
}

Task::Task(Grid& grid, const Pages& shared) : abi::Context(grid.prototype), grid(grid) {
  this->shared = shared.data() + abi::slack_bytes;
}

void Task::start(void (*body)(Task&), unsigned color) {
  constexpr std::size_t page = 4096;
  constexpr std::size_t color_step = 192;
  const std::size_t stack_bytes = (grid.variant.stack_bytes / page + 2) * page;
  const std::size_t scratch_bytes = grid.scratch_bytes();
  stack_ = Pages(stack_bytes + scratch_bytes + 2 * abi::slack_bytes);
  local_begin = stack_.data();
  scratch = local_begin + stack_bytes + abi::slack_bytes;
  local_end = scratch + scratch_bytes;

  body_ = body;
  const auto run = [](void* self) {
    Task& task = *static_cast<Task*>(self);
    task.body_(task);
    task.wait(Wait::finished);
  };
  const std::size_t usable_bytes = stack_bytes - color * color_step % page;
  fiber_.prepare(local_begin + usable_bytes, usable_bytes, run, this);
}

std::uint32_t Task::resume_tracked() {
  running_task = this;
  const std::uint32_t reason = fiber_.resume(result);
  running_task = nullptr;
  return reason;
}

std::string describe_thread(const Shape& thread, const Shape& block) {
  const auto coordinates = [](const Shape& index) {
    return "(" + std::to_string(index[0]) + "," + std::to_string(index[1]) + "," +
           std::to_string(index[2]) + ")";
  };
  return "thread " + coordinates(thread) + " of block " + coordinates(block);
}

Pages allocate_shared(const Grid& grid) {
  return Pages(grid.shared_bytes() + 2 * abi::slack_bytes);
}

}  // namespace kp::cpu
