// printf as kernels call it: with the arguments packed into one buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace kp::cpu {

struct Formatted {
  std::string text;
  /// What printf returns on a GPU: the arguments used, or -1 for a null format.
  std::int32_t argument_count = 0;
};

/// `arguments` holds the promoted values in order, each at its natural alignment. A conversion
/// that CUDA does not have, such as `%n`, is printed as it stands.
Formatted format_device_printf(const char* format, const std::byte* arguments);

}  // namespace kp::cpu
