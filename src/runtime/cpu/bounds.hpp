// Checked mode: decides whether a memory access stays within its object.
#pragma once

#include <cstddef>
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

bool in_bounds(const Task& task, const Access& access);
/// The end of a sentence that begins "out-of-bounds read".
std::string describe_overrun(const Task& task, const Access& access);

/// Tracks what checked kernels get from `malloc`.
void remember_allocation(Extent allocation);
void forget_allocation(void* address);

}  // namespace kp::cpu
