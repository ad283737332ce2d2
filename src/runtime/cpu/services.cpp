#include "runtime/cpu/services.hpp"

#include <bit>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "runtime/cpu/bounds.hpp"
#include "runtime/cpu/device_output.hpp"
#include "runtime/cpu/device_printf.hpp"
#include "runtime/cpu/races/watch.hpp"
#include "runtime/cpu/task.hpp"

namespace kp::cpu {
namespace {

Task& task_of(abi::Context* context) {
  return *static_cast<Task*>(context);
}

/// Fails the grid and abandons the task. The message comes from a function so that it is destroyed
/// before the stack is.
template <typename Describe>
void abandon(abi::Context* context, Describe describe, Fault fault = Fault::other) {
  Task& task = task_of(context);
  task.grid.fail(describe() + ", in " + describe_thread(task.thread_index, task.block_index),
                 fault);
  task.wait(Wait::finished);
}

/// The child comes from a function for the same reason.
template <typename Make>
void queue_child(abi::Context* context, std::uint64_t stream, Make make) {
  if (!task_of(context).grid.children.add(make(), stream)) {
    abandon(context, [] {
      return "it queued more than " + std::to_string(most_pending_children) + " launches";
    });
  }
}

void check(abi::Context* context, const std::byte* address, std::uint64_t size,
           const std::byte* base, std::uint64_t known_size, const char* site) {
  const Access access = {address, size, base, known_size};
  if (!in_bounds(task_of(context), access)) {
    abandon(
        context, [&] { return site + describe_overrun(task_of(context), access); },
        Fault::out_of_bounds);
  }
}

void check_guarded(abi::Context* context, const abi::Guard* guard, const std::byte* address,
                   const std::byte* base) {
  for (const abi::GuardedAccess& access : std::span(guard->accesses, guard->access_count)) {
    // It may be an offset from null, or as wild as any other number.
    const auto* own =
        std::bit_cast<const std::byte*>(std::bit_cast<std::uintptr_t>(address) + access.offset);
    check(context, own, access.bytes, base, guard->object_bytes, access.site);
  }
  if (const auto object = lasting_object(task_of(context), {address, 1, base, 0})) {
    context->known_objects[guard->slot] = *object;
  }
}

}  // namespace

const abi::Services services = {
    .barrier =
        [](abi::Context* context, std::uint32_t predicate) {
          task_of(context).operands.value = predicate;
          return task_of(context).wait(Wait::barrier);
        },
    .warp =
        [](abi::Context* context, abi::WarpOperation operation, std::uint32_t site,
           std::uint32_t mask, std::uint64_t value, std::uint32_t source) {
          task_of(context).operands = {operation, site, mask, source, value};
          return task_of(context).wait(Wait::warp);
        },
    .grid_sync = [](abi::Context* context) { task_of(context).wait(Wait::grid); },
    .yield =
        [](abi::Context* context) {
          if (task_of(context).grid.variant.suspends != 0) {
            task_of(context).wait(Wait::turn);
          } else if (task_of(context).grid.failed()) {
            task_of(context).wait(Wait::finished);
          }
        },
    .exit = [](abi::Context* context) { task_of(context).wait(Wait::finished); },
    .fail = [](abi::Context* context,
               const char* message) { abandon(context, [&] { return std::string(message); }); },
    .assert_fail =
        [](abi::Context* context, const char* expression, const char* file, std::uint32_t line,
           const char* function) {
          abandon(
              context,
              [&] {
                return std::string(file) + ":" + std::to_string(line) + ": " + function +
                       ": assertion `" + expression + "` failed";
              },
              Fault::assertion);
        },
    .print =
        [](abi::Context*, const char* format, const std::byte* arguments) {
          const Formatted formatted = format_device_printf(format, arguments);
          write_device_output(formatted.text);
          return formatted.argument_count;
        },
    .allocate =
        [](abi::Context* context, std::uint64_t bytes) {
          void* memory = std::malloc(bytes);
          const Task& task = task_of(context);
          if (memory != nullptr && task.grid.handle.checked()) {
            remember_allocation({memory, bytes});
          }
          if (memory != nullptr && task.watch != nullptr) {
            task.watch->allocate({memory, bytes});
          }
          return memory;
        },
    .release =
        [](abi::Context* context, void* pointer) {
          if (races::BlockWatch* watch = task_of(context).watch) {
            watch->release();
          }
          forget_allocation(pointer);
          std::free(pointer);
        },
    .clock = [](abi::Context*) -> std::uint64_t {
      return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    },
    .check = check,
    .launch =
        [](abi::Context* context, const char* name, const abi::LaunchShape* shape,
           void** arguments) {
          const auto kernel = find_kernel(*task_of(context).grid.handle.library, name);
          if (!kernel) {
            abandon(context, [&] {
              return "it launches " + std::string(name) + ", which was left out as unsupported";
            });
            return;
          }
          queue_child(context, shape->stream,
                      [&] { return ChildLaunch{*kernel, *shape, {*kernel, arguments}}; });
        },
    .transfer =
        [](abi::Context* context, void* to, const void* from, std::int32_t value,
           std::uint64_t bytes, std::uint64_t stream) {
          queue_child(context, stream, [&] { return ChildTransfer{to, from, value, bytes}; });
        },
    .watch_thread = races::BlockWatch::watch_thread,
    .watch_strided = races::BlockWatch::watch_strided,
    .watch_scattered = races::BlockWatch::watch_scattered,
    .watch_barrier = [](abi::Context* context) { task_of(context).watch->pass_barrier(); },
    .check_guarded = check_guarded,
};

}  // namespace kp::cpu
