#pragma once

// Reading the attributes of other libraries' objects, as a launch does.

#include <algorithm>

#include "binding.hpp"

namespace kp::python {

template <std::size_t size>
struct NameLiteral {
  constexpr NameLiteral(const char (&literal)[size]) { std::ranges::copy(literal, text); }
  char text[size];
};

/// `"shape"_name` is an attribute's name, made once.
template <NameLiteral literal>
nb::handle operator""_name() {
  static const nb::handle name = PyUnicode_InternFromString(literal.text);
  return name;
}

/// The attribute, or `fallback` if reading it fails in any way. Use this and `has_attribute`, not
/// nanobind's. In the stable ABI those compute a property twice, and from Python 3.13 on they print
/// what it raises.
nb::object attribute_or(nb::handle object, nb::handle name, nb::handle fallback = nb::none());

inline bool has_attribute(nb::handle object, nb::handle name) {
  return !attribute_or(object, name, Py_NotImplemented).is(Py_NotImplemented);
}

/// An attribute that is read at every launch, nearly always from objects of one type. If that type
/// has a getter for it, this calls the getter without looking it up again.
class Attribute {
 public:
  explicit Attribute(nb::handle name) : name_(name) {}

  nb::object of(nb::handle object) {
    if (!object.type().is(type_)) [[unlikely]] {
      return look_up(object);
    }
    PyObject* value = getter_->get(object.ptr(), getter_->closure);
    if (value == nullptr) [[unlikely]] {
      nb::raise_python_error();
    }
    return nb::steal(value);
  }

  /// For an attribute that is an `int` which fits.
  std::int64_t number_of(nb::handle object) {
    const std::int64_t number = PyLong_AsLong(of(object).ptr());
    if (number == -1 && PyErr_Occurred() != nullptr) [[unlikely]] {
      nb::raise_python_error();
    }
    return number;
  }

 private:
  [[gnu::noinline]] nb::object look_up(nb::handle object);

  nb::handle name_;
  bool searched_ = false;
  nb::handle type_;  ///< Holds a reference for good, once there is a getter.
  const PyGetSetDef* getter_ = nullptr;
};

}  // namespace kp::python
