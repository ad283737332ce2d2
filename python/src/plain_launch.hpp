#pragma once

// Most launches take only numbers, and contiguous arrays of CuPy's or PyTorch's that share a GPU
// and a stream. Those mean the same whatever the parameters are, and need no ordering. So they go
// without `Operands` and `LaunchOrder`, which would add half to their cost outside the driver.

#include <bitset>

#include "foreign_array.hpp"
#include "launch.hpp"

namespace kp::python {

/// Of a CUDA C++ kernel.
class PlainLaunch {
 public:
  /// Leaves the room for arguments as it is, which a defaulted constructor could not.
  PlainLaunch() {}  // NOLINT(modernize-use-equals-default)

  /// Says whether the launch is plain. It reports no fault of the arguments, and reading them again
  /// does no harm. Of `request`, only the stream and the device count.
  bool read(const NamedKernel& kernel, const LaunchRequest& request, Objects arguments);

  Device device() const { return *device_; }

  /// The stream of `config` is set here.
  void run(NamedKernel& kernel, LaunchConfig config) const;

 private:
  static constexpr std::size_t most_arguments = 24;

  bool read_arguments();
  bool add_array(std::size_t position, ArrayReader reader);

  Objects objects_;
  ArrayScope scope_{.for_pointers = true};
  std::optional<Device> device_;
  void* stream_ = nullptr;
  std::bitset<most_arguments> tensors_;
  union {
    Argument arguments_[most_arguments];
  };
};

}  // namespace kp::python
