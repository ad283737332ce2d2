#pragma once

#include "named_kernel.hpp"

namespace kp::python {

/// `kernel[subscript]`: an object to call with the kernel's arguments.
nb::object configure(nb::pointer_and_handle<NamedKernel> kernel, nb::handle subscript);

}  // namespace kp::python
