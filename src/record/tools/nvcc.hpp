#pragma once

#include <array>

namespace kp::record {

/// nvcc puts the words of the first before its arguments, and those of the second after.
inline constexpr std::array nvcc_flag_variables = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};

}  // namespace kp::record
