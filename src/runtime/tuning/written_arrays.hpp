#pragma once

#include <string>
#include <vector>

#include "kernelpack/memory.hpp"
#include "kernelpack/tuning.hpp"

namespace kp::detail {

/// Memory that a launch may change.
struct WrittenArray {
  std::string name;  ///< For messages: "argument 3 (y)".
  ScalarType type = ScalarType::none;
  Memory memory;
  bool is_compared = true;
};

/// Checks the arguments, and finds all that the kernel may write through them. Throws if there is
/// nothing to compare, or something that could not be put back.
std::vector<WrittenArray> find_written_arrays(const Kernel& kernel,
                                              std::span<const Argument> arguments,
                                              const TuningOptions& options);

}  // namespace kp::detail
