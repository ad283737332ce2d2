#pragma once

#include <forward_list>

#include "kernelpack/tuning.hpp"
#include "launch.hpp"
#include "pack/variants.hpp"

namespace kp::python {

/// Python's `TunedKernel`: a kernel's variants in a pack, which are chosen among on each device
/// that launches it. Making one loads no code.
class NamedTunedKernel {
 public:
  NamedTunedKernel(Pack pack, std::string_view name);

  const Pack& pack() const { return pack_; }
  const std::string& name() const { return list_.kernel; }
  const VariantList& list() const { return list_; }

  /// The first variant that is built for every target, as one with a cluster is not. It has the
  /// signature of them all.
  NamedKernel& default_kernel() { return kernels_[default_]; }
  NamedKernel& variant_kernel(std::size_t index) { return kernels_[index]; }

  /// The result lives as long as this does.
  const TunedKernel& on(Device device);

  /// `request` has no more than a stream and a device.
  void launch(nb::handle size, const LaunchRequest& request, Objects arguments);

 private:
  Pack pack_;
  VariantList list_;
  std::vector<NamedKernel> kernels_;
  std::size_t default_ = 0;
  std::forward_list<std::pair<Device, TunedKernel>> loaded_;
};

/// An (x, y, z) tuple, with None for `whole_axis`.
nb::tuple to_extents_tuple(Dim3 shape);

/// A dictionary of lists of `Variant`, or None.
VariantLists to_variant_lists(nb::handle variants);

/// Adds `measure` to the class, and `tune` to the module.
void bind_tuning(nb::module_& module, nb::class_<NamedTunedKernel>& tuned_kernel);

}  // namespace kp::python
