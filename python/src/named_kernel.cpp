#include "named_kernel.hpp"

#include "python_kernels/description.hpp"
#include "python_kernels/lookup.hpp"

namespace kp::python {

NamedKernel::NamedKernel(std::pair<Module, std::string> place, std::optional<Pack> pack,
                         std::optional<Device> device)
    : module_(std::move(place.first)),
      name_(std::move(place.second)),
      pack_(std::move(pack)),
      bound_device_(device) {
  if (device) {
    on(*device);
  }
}

Device NamedKernel::default_device() {
  if (!bound_device_ && !best_device_) {
    best_device_ = without_gil([&] { return pack_ ? Device::best(*pack_) : Device::best(); });
  }
  return bound_device_ ? *bound_device_ : *best_device_;
}

auto NamedKernel::on(Device device) -> const Loaded& {
  for (const auto& [where, kernel] : loaded_) {
    if (where == device) {
      return kernel;
    }
  }
  Loaded kernel = without_gil([&] { return load(device); });
  return loaded_.emplace_front(device, std::move(kernel)).second;
}

auto NamedKernel::load(Device device) const -> Loaded {
  using namespace python_kernels;
  if (pack_) {
    refuse_numba_on_cpu(*pack_, formatted("{}/{}", module_.name(), name_), device);
  }
  if (!described_kernels(module_, name_, device, warp_attribute).empty()) {
    return WarpKernel(module_, name_, device);
  }
  if (!described_kernels(module_, name_, device, numba_attribute).empty()) {
    return NumbaKernel(module_, name_, device);
  }
  return module_.kernel(name_, device);
}

}  // namespace kp::python
