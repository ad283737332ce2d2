// Where Clang's CUDA is stricter than NVIDIA's in ways that real kernels depend on.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

#include "kernelpack/options.hpp"

namespace kp::cpu_compiler {

/// Makes `compiler` accept what NVRTC does. Call it once there is a preprocessor.
void adopt_nvidia_dialect(clang::CompilerInstance& compiler, const Options& options);

}  // namespace kp::cpu_compiler
