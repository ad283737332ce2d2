#pragma once

#include "named_kernel.hpp"

namespace kp::python {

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

/// `adjoints` ask for a Warp kernel's backward kernel.
void launch(NamedKernel& kernel, LaunchRequest request, Objects arguments,
            std::optional<Objects> adjoints = {});

/// `kernel[subscript](*arguments)`. What the subscript means depends on the kernel's language.
void launch_subscripted(NamedKernel& kernel, nb::handle subscript, Objects arguments);

}  // namespace kp::python
