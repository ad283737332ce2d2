#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/target.hpp"

namespace kp {

class Pack;

namespace detail {
class Backend;
}

/// Where kernels run: the CPU, or one GPU. A cheap handle that stays valid for the whole process.
///
/// A GPU is used through its primary context, the one that cudart, CuPy and PyTorch use, so their
/// pointers and streams mix with ours. The driver is opened when a GPU is first asked for.
class Device {
 public:
  static Device cpu();

  /// Throws, with the driver's reason, if there is no such GPU.
  static Device cuda(int index = 0);

  /// Reads "cpu", "cuda" or "cuda:N".
  static Device parse(std::string_view id);

  /// The GPUs in order, then the CPU.
  static std::vector<Device> all();

  /// The first GPU, or else the CPU.
  static Device best();

  /// The first GPU for which every module of `pack` has code, or else the CPU. A GPU whose driver
  /// can load none of that code is passed over, if another device has code too.
  static Device best(const Pack& pack);

  bool is_gpu() const;
  /// The GPU's number; 0 for the CPU.
  int index() const;
  /// "cpu" or "cuda:0".
  std::string id() const;
  /// "NVIDIA H100 80GB HBM3".
  std::string name() const;
  /// What to build for this device: `sm_90`, `cpu` or `cpu_aarch64`.
  Target target() const;

  /// Waits for all work on the device, and throws if some of it failed.
  void synchronize() const;

  friend bool operator==(Device, Device) = default;

 private:
  friend class detail::Backend;
  explicit Device(detail::Backend* backend) : backend_(backend) {}

  detail::Backend* backend_;
};

}  // namespace kp
