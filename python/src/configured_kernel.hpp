#pragma once

#include "named_kernel.hpp"

namespace kp::python {

using SubscriptedLaunch = void (*)(void* self, nb::handle subscript, Objects arguments);

/// `owner[subscript]`: an object that keeps `owner`, and calls `launch` with what it is given.
nb::object configure_with(nb::handle owner, void* self, SubscriptedLaunch launch,
                          nb::handle subscript);

/// `kernel[subscript]`: an object to call with the kernel's arguments.
nb::object configure(nb::pointer_and_handle<NamedKernel> kernel, nb::handle subscript);

}  // namespace kp::python
