#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/launch_operands.hpp"
#include "kernelpack/kernel.hpp"
#include "kernelpack/value.hpp"

namespace kp::cli {

/// Reads the ARGs of a kernel, whose arrays it adds to `operands`. A CUDA kernel's `parameters`,
/// one for each word, settle the types of numbers that need one.
///
///     ARG   = array | value ("," value)*
///     value = number | TYPE ":" number | array | "none"
///           | "[" value,... "]" | "{" name "=" value,... "}"
std::vector<Value> parse_values(std::span<const std::string> words, LaunchOperands& operands,
                                std::span<const Parameter> parameters = {});

/// Reads the X[,Y[,Z]] of a `flag` that must be there.
Dim3 parse_extent(const Arguments& arguments, std::string_view flag);

/// A number or an array goes as it is, since `--repeat` times the launch and the encoder is slower.
Argument argument_for(const Value& value, const Parameter& parameter);

}  // namespace kp::cli
