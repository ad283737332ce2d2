#pragma once

// What the commands that deal with recordings have in common.

#include <string>
#include <vector>

#include "kernelpack/record.hpp"

namespace kp::cli {

/// Ends this process by the signal that ended a command, or else gives its exit code.
int pass_status_on(CommandStatus status);

/// Prints `messages` under a heading, if there are any.
void list_messages(const std::string& heading, const std::vector<std::string>& messages);

}  // namespace kp::cli
