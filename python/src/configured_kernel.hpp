#pragma once

#include "named_kernel.hpp"

namespace kp::python {

using SubscriptedLaunch = void (*)(void* self, nb::handle subscript, Objects arguments);

/// `owner[subscript]`: an object that keeps `owner`, and calls `launch` with what it is given.
nb::object configure_with(nb::handle owner, void* self, SubscriptedLaunch launch,
                          nb::handle subscript);

/// Lets `object[subscript]` reach `subscript` without nanobind's dispatch, which would cost a fifth
/// as much as our part of the launch. Call it once the class has its `__getitem__`.
template <class Class, nb::object (*subscript)(nb::pointer_and_handle<Class>, nb::handle)>
void shorten_subscript(const nb::class_<Class>& type) {
  auto* heap_type = reinterpret_cast<PyHeapTypeObject*>(type.ptr());
  static const binaryfunc dispatched = heap_type->as_mapping.mp_subscript;
  heap_type->as_mapping.mp_subscript = [](PyObject* self, PyObject* key) -> PyObject* {
    if (!nb::inst_ready(self)) [[unlikely]] {
      return dispatched(self, key);  // It says what is wrong.
    }
    try {
      return subscript({nb::inst_ptr<Class>(self), self}, key).release().ptr();
    } catch (nb::python_error& error) {
      error.restore();
      return nullptr;
    }
  };
}

/// `kernel[subscript]`: an object to call with the kernel's arguments.
nb::object configure(nb::pointer_and_handle<NamedKernel> kernel, nb::handle subscript);

}  // namespace kp::python
