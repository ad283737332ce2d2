#pragma once

#include "compile/step.hpp"

namespace kp {

/// Compiles one of the job's inputs from CUDA C++. Its kernels have their C++ signatures.
Image compile_cuda(const Job& job, std::size_t input, StepGoal goal, Trail& trail);

}  // namespace kp
