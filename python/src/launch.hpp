#pragma once

#include "named_kernel.hpp"

namespace kp::python {

class Operands;

/// How to launch a kernel, as the user said it. Objects that were not given are invalid or None.
struct LaunchRequest {
  nb::handle grid;
  nb::handle block;
  nb::handle dim;
  nb::handle stream;
  nb::handle device;
  std::size_t shared_bytes = 0;
  bool cooperative = false;
  std::optional<bool> tiled;
  nb::handle cluster;
  bool programmatic = false;
  std::optional<int> shared_carveout;
};

inline bool is_given(nb::handle object) {
  return object.is_valid() && !object.is_none();
}

template <class Object>
nb::handle handle_of(const std::optional<Object>& object) {
  return object ? nb::handle(*object) : nb::handle();
}

/// A tuple's items side by side, borrowed from it. The stable ABI hides the tuple's own array.
class TupleItems {
 public:
  explicit TupleItems(const nb::tuple& tuple);

  Objects all() const { return {many_.empty() ? few_ : many_.data(), count_}; }

 private:
  std::size_t count_;
  PyObject* few_[24];  ///< Spares most launches an allocation.
  std::vector<PyObject*> many_;
};

/// One to three integers. `what` is for messages: "grid".
Dim3 to_dim3(nb::handle extents, std::string_view what);
std::optional<Dim3> to_cluster(nb::handle extents);

Device choose_device(NamedKernel& kernel, const LaunchRequest& request, const Operands& operands);

/// The rest of a CUDA C++ or Numba kernel's launch, once its arguments are read and its shape
/// known.
void launch_configured(NamedKernel& kernel, Device device, const LaunchConfig& shape,
                       nb::handle stream, Operands& operands);

/// `adjoints` ask for a Warp kernel's backward kernel.
void launch(NamedKernel& kernel, LaunchRequest request, Objects arguments,
            std::optional<Objects> adjoints = {});

/// `kernel[subscript](*arguments)`. What the subscript means depends on the kernel's language.
void launch_subscripted(NamedKernel& kernel, nb::handle subscript, Objects arguments);

}  // namespace kp::python
