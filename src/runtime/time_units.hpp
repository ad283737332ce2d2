#pragma once

// NumPy's datetime64 and timedelta64, which Numba's kernels take. Each is a 64-bit count of a unit,
// and is known by NumPy's name, such as "datetime64[ms]": a parameter's `type`, and an array's
// `element_name`.

#include <cstdint>
#include <string_view>

namespace kp {

inline bool is_time(std::string_view type) {
  return type.starts_with("datetime64") || type.starts_with("timedelta64");
}

/// Makes `count`, a time of the type `given`, the same time in the type `wanted`. If there is none,
/// it gives the end of a sentence that says why, and otherwise null.
const char* convert_time(std::int64_t& count, std::string_view given, std::string_view wanted);

}  // namespace kp
