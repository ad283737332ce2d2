#pragma once

#include "compile/step.hpp"

namespace kp {

/// Compiles one of the job's inputs from CUDA C++ for a GPU: with the compiler that the options
/// name, or else with NVRTC, and with nvcc if NVRTC cannot take it.
Image compile_cuda(const Job& job, std::size_t input, StepGoal goal, Trail& trail);

}  // namespace kp
