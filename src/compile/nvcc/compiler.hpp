#pragma once

#include "compile/step.hpp"

namespace kp {

/// Compiles the device code of one of the job's inputs, which may be a whole program. Its kernels
/// have their C++ signatures.
Image compile_with_nvcc(const Job& job, std::size_t input, StepGoal goal, Trail& trail);

}  // namespace kp
