#pragma once

#include <cstdint>
#include <optional>

#include "kernelpack/array/array.hpp"

namespace kp::arrays {

/// One of `integers` that is outside [low, high], if there is any. Waits for the array's stream.
std::optional<Number> find_outlier(const Array& integers, std::int64_t low, std::int64_t high);

}  // namespace kp::arrays
