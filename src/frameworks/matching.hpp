#pragma once

// Which of a generic Warp or Numba kernel's overloads suits some values best.

#include <optional>

#include "kernelpack/signature.hpp"
#include "kernelpack/value.hpp"

namespace kp::frameworks {

/// How many numbers would have to change their type for `value` to be a `type`, or nothing if it
/// cannot be one. The overload that needs the fewest is the one to launch.
std::optional<int> conversions_needed(const Parameter& type, const Value& value);

}  // namespace kp::frameworks
