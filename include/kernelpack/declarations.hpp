#pragma once

#include <span>
#include <string>

#include "kernelpack/signature.hpp"

namespace kp {

/// A CUDA C++ header that declares `kernels`, so that device code can launch them and be linked
/// with their PTX. `kernelpack header` writes this.
std::string declare_kernels(std::span<const KernelInfo> kernels);

}  // namespace kp
