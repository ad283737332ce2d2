// Checked mode: decides whether a memory access stays within its object.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "runtime/cpu/task.hpp"

namespace kp::cpu {

/// See `abi::Services::check`.
struct Access {
  const std::byte* address;
  std::size_t size;
  const std::byte* base;
  std::size_t known_size;
};

/// Memory that a kernel may touch.
struct Object {
  const void* address;
  std::size_t size;
  const char* kind;  ///< For messages.
  bool is_local = false;
  bool may_be_freed = false;

  [[nodiscard]] std::uintptr_t offset_of(const void* pointer) const {
    return reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(address);
  }
  [[nodiscard]] bool holds(const void* pointer, std::size_t bytes) const {
    return bytes <= size && offset_of(pointer) <= size - bytes;
  }
};

/// An object that holds `bytes` at `pointer`.
std::optional<Object> find_object(const Task& task, const void* pointer, std::size_t bytes);
/// The object that the access was meant for. A base may lie outside it, as an end pointer does.
std::optional<Object> intended_object(const Task& task, const Access& access);

/// That object, if it is sure to be the one for every later access whose base is in it.
std::optional<abi::KnownObject> lasting_object(const Task& task, const Access& access);

bool in_bounds(const Task& task, const Access& access);
/// The end of a sentence that begins "out-of-bounds read".
std::string describe_overrun(const Task& task, const Access& access);

/// Tracks what checked kernels get from `malloc`.
void remember_allocation(Extent allocation);
void forget_allocation(void* address);

}  // namespace kp::cpu
