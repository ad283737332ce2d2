// Where Clang's CUDA is stricter than NVIDIA's in ways that real kernels depend on.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

#include "cpu_compiler/frontend/library_names.hpp"

namespace kp::cpu_compiler {

/// Makes `compiler` accept what NVRTC and nvcc do. Call it once there is a preprocessor.
void adopt_nvidia_dialect(clang::CompilerInstance& compiler, bool any_function_on_device,
                          LibraryNames& library_names);

}  // namespace kp::cpu_compiler
