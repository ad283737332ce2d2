// Where Clang's CUDA is stricter than NVIDIA's in ways that real kernels depend on.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

#include <functional>

namespace kp::cpu_compiler {

/// Makes `compiler` accept what NVRTC and nvcc do. Call it once there is a preprocessor.
/// `watch` sees each token before the parser does.
void adopt_nvidia_dialect(clang::CompilerInstance& compiler, bool any_function_on_device,
                          std::function<void(const clang::Token&)> watch);

}  // namespace kp::cpu_compiler
