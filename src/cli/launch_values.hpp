#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/launch_operands.hpp"
#include "kernelpack/value.hpp"

namespace kp::cli {

/// Reads the ARGs of a Warp or Numba kernel, whose arrays it adds to `operands`.
///
///     ARG   = array | value ("," value)*
///     value = number | array | "none" | "[" value,... "]" | "{" name "=" value,... "}"
std::vector<Value> parse_values(std::span<const std::string> words, LaunchOperands& operands);

}  // namespace kp::cli
