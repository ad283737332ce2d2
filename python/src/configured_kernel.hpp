#pragma once

#include "named_kernel.hpp"

namespace kp::python {

using SubscriptedLaunch = void (*)(void* self, nb::handle subscript, Objects arguments);

/// `owner[subscript]`: an object that keeps `owner`, and calls `launch` with what it is given.
nb::object configure_with(nb::handle owner, void* self, SubscriptedLaunch launch,
                          nb::handle subscript);

/// Gives a class its `__getitem__` without nanobind's dispatch, which would cost a fifth as much as
/// our part of the launch. The method's signature is in stub_patterns.txt.
template <class Class, nb::object (*subscript)(nb::pointer_and_handle<Class>, nb::handle)>
nb::type_slots subscript_slot() {
  constexpr binaryfunc function = [](PyObject* self, PyObject* key) -> PyObject* {
    if (!nb::inst_ready(self)) [[unlikely]] {
      PyErr_SetString(PyExc_TypeError, "The kernel is uninitialised. Take one from a pack.");
      return nullptr;
    }
    try {
      return subscript({nb::inst_ptr<Class>(self), self}, key).release().ptr();
    } catch (nb::python_error& error) {
      error.restore();
      return nullptr;
    }
  };
  static const PyType_Slot slots[] = {{Py_mp_subscript, reinterpret_cast<void*>(function)}, {}};
  return slots;
}

/// `kernel[subscript]`: an object to call with the kernel's arguments.
nb::object configure(nb::pointer_and_handle<NamedKernel> kernel, nb::handle subscript);

}  // namespace kp::python
