#include "runtime/cpu/bounds.hpp"

#include <array>
#include <cstdio>
#include <map>
#include <mutex>
#include <optional>

namespace kp::cpu {
namespace {

struct Allocations {
  std::mutex mutex;
  std::map<const void*, Extent, std::greater<>> by_address;
};

Allocations& allocations() {
  static Allocations instance;
  return instance;
}

Object local_memory(const Task& task) {
  return {task.local_begin, static_cast<std::size_t>(task.local_end - task.local_begin),
          "local memory", true};
}

}  // namespace

std::optional<Object> find_object(const Task& task, const void* pointer, std::size_t bytes) {
  const std::array own = {
      Object{task.shared, task.static_shared_bytes + task.dynamic_shared_bytes, "shared memory"},
      local_memory(task)};
  for (const Object& object : own) {
    if (object.holds(pointer, bytes)) {
      return object;
    }
  }
  for (const Extent& buffer : task.grid.buffers) {
    if (const Object object = {buffer.address, buffer.size, "a buffer"};
        object.holds(pointer, bytes)) {
      return object;
    }
  }
  const abi::Library& library = *task.grid.handle.library;
  for (const abi::Variable& variable : std::span(library.variables, library.variable_count)) {
    if (const Object object = {variable.address, variable.size, "a variable"};
        object.holds(pointer, bytes)) {
      return object;
    }
  }
  const std::lock_guard lock(allocations().mutex);
  const auto below = allocations().by_address.lower_bound(pointer);
  if (below != allocations().by_address.end()) {
    if (const Object object = {below->second.address, below->second.size, "an allocation", false,
                               true};
        object.holds(pointer, bytes)) {
      return object;
    }
  }

  // The lanes of a warp exchange matrices through the stack of one of them.
  for (const Task& other : task.block) {
    if (local_memory(other).holds(pointer, bytes)) {
      return local_memory(other);
    }
  }
  return std::nullopt;
}

std::optional<Object> intended_object(const Task& task, const Access& access) {
  if (access.known_size != 0) {
    return Object{access.base, access.known_size, "a variable"};
  }
  if (access.address < access.base) {
    if (auto ending_at_base = find_object(task, access.base - 1, 1)) {
      return ending_at_base;
    }
  }
  if (auto around_base = find_object(task, access.base, 1)) {
    return around_base;
  }
  return find_object(task, access.address, 1);
}

std::optional<abi::KnownObject> lasting_object(const Task& task, const Access& access) {
  const std::optional<Object> object = intended_object(task, access);
  if (!object || object->may_be_freed) {
    return std::nullopt;
  }

  // Where views of one array overlap, `find_object` gives the first.
  for (const Extent& buffer : task.grid.buffers) {
    if (buffer.address == object->address && buffer.size == object->size) {
      break;
    }
    const Object earlier = {buffer.address, buffer.size, ""};
    if (earlier.holds(object->address, 1) || object->holds(earlier.address, 1)) {
      return std::nullopt;
    }
  }
  return abi::KnownObject{reinterpret_cast<std::uintptr_t>(object->address), object->size};
}

bool in_bounds(const Task& task, const Access& access) {
  const std::optional<Object> object = intended_object(task, access);
  return access.size == 0 || (object && object->holds(access.address, access.size));
}

std::string describe_overrun(const Task& task, const Access& access) {
  const std::string what = " of " + std::to_string(access.size) + " bytes at ";
  if (const std::optional<Object> object = intended_object(task, access)) {
    const auto offset = static_cast<std::intptr_t>(object->offset_of(access.address));
    return what + "offset " + std::to_string(offset) + " in " + object->kind + " of " +
           std::to_string(object->size) + " bytes";
  }
  std::array<char, 24> address = {};
  std::snprintf(address.data(), address.size(), "%#zx",
                reinterpret_cast<std::size_t>(access.address));
  return what + "address " + address.data() + ", which is in no buffer";
}

void remember_allocation(Extent allocation) {
  const std::lock_guard lock(allocations().mutex);
  allocations().by_address[allocation.address] = allocation;
}

void forget_allocation(void* address) {
  const std::lock_guard lock(allocations().mutex);
  allocations().by_address.erase(address);
}

}  // namespace kp::cpu
