#pragma once

#include "cli/command.hpp"

namespace kp::cli {

Command build_command();
Command launch_command();
Command tune_command();
Command inspect_command();
Command verify_command();
Command compile_command();
Command link_command();
Command nvcc_command();
Command header_command();
Command recording_command();
Command replay_command();
Command stubs_command();
Command retarget_command();
Command merge_command();
Command strip_command();
Command extract_command();
Command keygen_command();
Command sign_command();
Command cache_command();
Command doctor_command();

}  // namespace kp::cli
