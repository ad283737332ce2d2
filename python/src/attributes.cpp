#include "attributes.hpp"

namespace kp::python {
namespace {

/// The row that `descriptor` was made from, in its class's table of getters. Null if it is no
/// getter of a class written in C. The descriptor's own pointer to it is not in the stable ABI.
const PyGetSetDef* find_getter(nb::handle descriptor) {
  if (!descriptor.type().is(nb::handle(&PyGetSetDescr_Type))) {
    return nullptr;
  }
  const nb::object owner = descriptor.attr("__objclass__");
  const auto name = nb::cast<std::string>(descriptor.attr("__name__"));

  const auto* row = static_cast<const PyGetSetDef*>(
      PyType_GetSlot(reinterpret_cast<PyTypeObject*>(owner.ptr()), Py_tp_getset));
  for (; row != nullptr && row->name != nullptr; ++row) {
    if (row->name == name) {
      return row;
    }
  }
  return nullptr;
}

}  // namespace

nb::object attribute_or(nb::handle object, nb::handle name, nb::handle fallback) {
  // In Python 3.12's stable ABI, only this finds an attribute missing without making an exception.
  static nb::handle builtin_getattr;
  if (!builtin_getattr.is_valid()) [[unlikely]] {
    builtin_getattr = nb::getattr(nb::module_::import_("builtins"), "getattr").release();
  }

  PyObject* const arguments[] = {object.ptr(), name.ptr(), fallback.ptr()};
  PyObject* value =
      PyObject_Vectorcall(builtin_getattr.ptr(), arguments, std::size(arguments), nullptr);
  if (value == nullptr) {
    PyErr_Clear();
    return nb::borrow(fallback);
  }
  return nb::steal(value);
}

nb::object Attribute::look_up(nb::handle object) {
  // This comes first, since it refuses an object that the type's getter is not meant for.
  nb::object value = nb::getattr(object, name_);
  if (!searched_) {
    searched_ = true;
    getter_ = find_getter(attribute_or(object.type(), name_));
    if (getter_ != nullptr) {
      type_ = object.type().inc_ref();
    }
  }
  return value;
}

}  // namespace kp::python
