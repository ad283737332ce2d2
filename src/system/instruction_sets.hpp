#pragma once

#include <string>
#include <vector>

namespace kp {

/// The extensions of this processor that `-march=native` may put into code, sorted. They have
/// GCC's names, and recordings store them.
const std::vector<std::string>& native_instruction_sets();

}  // namespace kp
