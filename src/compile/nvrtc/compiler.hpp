#pragma once

#include "compile/step.hpp"

namespace kp {

struct NvrtcResult {
  Image image;  ///< Its kernels have their C++ signatures.
  /// The source has functions with no annotation, and they were taken for device functions.
  bool took_host_functions = false;
};

/// Compiles one of the job's inputs from CUDA C++.
NvrtcResult compile_with_nvrtc(const Job& job, std::size_t input, StepGoal goal, Trail& trail);

/// Whether a log of NVRTC or of the host's compiler says that a header was not found.
bool lacks_header(std::string_view log);

}  // namespace kp
