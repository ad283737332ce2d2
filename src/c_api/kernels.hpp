#pragma once

#include <atomic>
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

/// Keeps the memory of one Warp launch's extents for the next. Allocating it anew would add a
/// twentieth to the launch. A thread that finds it taken allocates its own.
class SpareExtents {
 public:
  using Extents = std::vector<std::int64_t>;

  SpareExtents() = default;
  SpareExtents(const SpareExtents&) = delete;
  SpareExtents& operator=(const SpareExtents&) = delete;
  ~SpareExtents() { delete spare_.load(); }

  std::unique_ptr<Extents> take() const {
    std::unique_ptr<Extents> extents(spare_.exchange(nullptr));
    return extents ? std::move(extents) : std::make_unique<Extents>();
  }

  void put_back(std::unique_ptr<Extents> extents) const {
    delete spare_.exchange(extents.release());
  }

 private:
  mutable std::atomic<Extents*> spare_ = nullptr;
};

}  // namespace kp::c_api

struct kp_kernel : kp::c_api::Tagged<11> {
  std::shared_ptr<const std::string> pack_bytes;
  kp::Device device;
  std::string name;
  kp::c_api::AnyKernel kernel;
  std::vector<kp::c_api::KernelSignature> signatures;
  kp::c_api::DirectArguments direct;      ///< For a CUDA kernel, tuned or not.
  kp::c_api::SpareExtents spare_extents;  ///< For a Warp kernel.
};
