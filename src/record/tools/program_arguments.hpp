#pragma once

// What the command lines of programs have in common.

#include "record/model/tool.hpp"

namespace kp::record {

/// The options of a command line, with those of each options file in its place.
std::vector<Option> read_options(const Tool& tool, const std::vector<std::string>& words);

/// Whether the option is the name of a pipe or a device, which only the real program may read.
bool names_stream(const Option& option);

/// An invocation with no options or inputs yet.
Invocation start_invocation(const Compiler& compiler);

/// For a command that makes a file of each of its operands: the command with each alone. It is
/// left whole if it names an output file.
std::vector<std::vector<Option>> split_by_operand(const std::vector<Option>& options,
                                                  bool (*is_operand)(const Option&));

/// Whether the options ask for make rules in the place of any other output, as `-M` does.
bool asks_only_for_rules(const std::vector<Option>& options);

/// Fills in the rules that the options ask for, if any. The rest of `invocation` must be complete.
void plan_rules(const std::vector<Option>& options, Invocation& invocation);

/// Whether a call's code is for the processor that compiles it, by `-march=native`.
bool builds_for_this_processor(const Call& call);

}  // namespace kp::record
