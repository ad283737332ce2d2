#pragma once

// The texts of tuning that the command and the Python package share.

#include <string>
#include <string_view>

#include "kernelpack/tuning.hpp"

namespace kp::detail {

/// The type that a tolerance is given for, by its name.
ScalarType tolerance_type(std::string_view name);

/// A heading, and a line for each variant.
std::string tuning_report(const Tuning& tuning);

}  // namespace kp::detail
