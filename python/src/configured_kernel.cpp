// Most launches make one of these objects and call it once, so its type is written against
// Python's C API: nanobind would enter each in a table, and have its arguments put in a tuple.

#include "configured_kernel.hpp"

#include <structmember.h>

#include "launch.hpp"

namespace kp::python {
namespace {

struct ConfiguredKernel {
  PyObject head;
  vectorcallfunc call;
  SubscriptedLaunch launch;
  void* kernel;
  PyObject* owner;  ///< Of `kernel`.
  PyObject* subscript;
};

PyObject* call_configured(PyObject* self, PyObject* const* arguments, std::size_t count,
                          PyObject* keywords) {
  try {
    if (keywords != nullptr && Py_SIZE(keywords) > 0) {
      fail(ErrorKind::invalid_argument,
           "A kernel's arguments go by position. Kernel.launch takes the launch's keywords.");
    }
    const auto* configured = reinterpret_cast<ConfiguredKernel*>(self);
    configured->launch(configured->kernel, configured->subscript,
                       Objects(arguments, count & ~PY_VECTORCALL_ARGUMENTS_OFFSET));
    Py_RETURN_NONE;
  } catch (...) {
    // Thrown again inside a bound function, it is translated like every other exception.
    const nb::object rethrow =
        nb::cpp_function([thrown = std::current_exception()] { std::rethrow_exception(thrown); });
    return PyObject_CallNoArgs(rethrow.ptr());
  }
}

void destroy_configured(PyObject* self) {
  const auto* configured = reinterpret_cast<ConfiguredKernel*>(self);
  PyTypeObject* type = Py_TYPE(self);
  Py_DECREF(configured->owner);
  Py_DECREF(configured->subscript);
  PyObject_Free(self);
  Py_DECREF(type);
}

PyTypeObject* make_configured_type() {
  static PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(ConfiguredKernel, call), READONLY}, {}};
  PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
                         {Py_tp_dealloc, reinterpret_cast<void*>(destroy_configured)},
                         {Py_tp_members, members},
                         {}};
  PyType_Spec specification{.name = "kernelpack.ConfiguredKernel",
                            .basicsize = sizeof(ConfiguredKernel),
                            .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL |
                                     Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                            .slots = slots};
  PyObject* type = PyType_FromSpec(&specification);
  if (type == nullptr) {
    throw nb::python_error();
  }
  return reinterpret_cast<PyTypeObject*>(type);
}

}  // namespace

nb::object configure_with(nb::handle owner, void* self, SubscriptedLaunch launch,
                          nb::handle subscript) {
  static PyTypeObject* const type = make_configured_type();
  auto* configured = PyObject_New(ConfiguredKernel, type);
  if (configured == nullptr) {
    throw nb::python_error();
  }
  configured->call = call_configured;
  configured->launch = launch;
  configured->kernel = self;
  configured->owner = owner.inc_ref().ptr();
  configured->subscript = subscript.inc_ref().ptr();
  return nb::steal(&configured->head);
}

nb::object configure(nb::pointer_and_handle<NamedKernel> kernel, nb::handle subscript) {
  const auto launch = [](void* self, nb::handle shape, Objects arguments) {
    launch_subscripted(*static_cast<NamedKernel*>(self), shape, arguments);
  };
  return configure_with(kernel.h, kernel.p, launch, subscript);
}

}  // namespace kp::python
