#pragma once

#include <variant>

#include "c_api/direct_arguments.hpp"
#include "c_api/handles.hpp"
#include "kernelpack/numba.hpp"
#include "kernelpack/tuning.hpp"
#include "kernelpack/warp.hpp"
#include "runtime/loaded.hpp"

namespace kp::c_api {

struct KernelSignature {
  std::string declaration;
  std::vector<kp_parameter> parameters;
  bool has_backward = false;
};

/// A `Kernel` does not show what a direct launch needs, so this is what it holds.
using CudaKernel = std::shared_ptr<const detail::LoadedKernel>;

/// In the order of kp_kernel_kind.
using AnyKernel = std::variant<CudaKernel, NumbaKernel, WarpKernel, TunedKernel>;

}  // namespace kp::c_api

struct kp_kernel : kp::c_api::Tagged<11> {
  std::shared_ptr<const std::string> pack_bytes;
  kp::Device device;
  std::string name;
  kp::c_api::AnyKernel kernel;
  std::vector<kp::c_api::KernelSignature> signatures;
  kp::c_api::DirectArguments direct;  ///< For a CUDA kernel, tuned or not.
};
