#include "plain_operands.hpp"

#include <new>

#include "array_protocols.hpp"
#include "torch_tensors.hpp"

namespace kp::python {
namespace {

/// An integer that is outside the range of `int64_t`.
[[gnu::noinline]] Argument read_large_integer(nb::handle number, bool negative) {
  const std::uint64_t low = PyLong_AsUnsignedLongLongMask(number.ptr());
  const nb::object upper = number >> nb::int_(64);
  std::int64_t as_signed = 0;
  std::uint64_t as_unsigned = 0;
  if (negative ? !nb::try_cast(upper, as_signed) : !nb::try_cast(upper, as_unsigned)) {
    fail(ErrorKind::invalid_argument, "The integer does not fit in 128 bits.");
  }
  const std::uint64_t high = negative ? as_signed : as_unsigned;
  return high == 0 ? Argument::unsigned_integer(low)
                   : Argument::wide_integer({low, high, negative});
}

Argument read_integer(nb::handle number) {
  int overflow = 0;
  const long long value = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
  return overflow == 0 ? Argument::integer(value) : read_large_integer(number, overflow < 0);
}

bool is_number_or_none(nb::handle object) {
  return PyFloat_CheckExact(object.ptr()) || PyLong_Check(object.ptr()) || object.is_none();
}

}  // namespace

std::optional<Argument> read_builtin_number(nb::handle object) {
  if (PyFloat_CheckExact(object.ptr())) {
    return Argument::real(PyFloat_AS_DOUBLE(object.ptr()));
  }
  if (PyBool_Check(object.ptr())) {
    const bool value = object.is(Py_True);
    return Argument::of(value);
  }
  return PyLong_Check(object.ptr()) ? std::optional(read_integer(object)) : std::nullopt;
}

bool PlainOperands::read(Objects objects, ArrayScope& scope) {
  if (objects.size() > most_arguments) {
    return false;
  }

  // The types come first, so that few launches have an array read twice.
  ArrayReader readers[most_arguments];
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const bool is_array = !is_number_or_none(objects[i]);
    readers[i] = is_array ? known_reader_of(objects[i]) : nullptr;
    if (is_array && readers[i] != read_cupy_array && readers[i] != read_torch_tensor) {
      return false;
    }
  }

  try {
    for (; count_ < objects.size(); ++count_) {
      const nb::handle object = objects[count_];
      if (readers[count_] != nullptr) {
        if (!add_array(object, readers[count_], scope)) {
          return false;
        }
      } else if (PyFloat_CheckExact(object.ptr())) {
        new (&arguments_[count_]) Argument(Argument::real(PyFloat_AS_DOUBLE(object.ptr())));
      } else {
        new (&arguments_[count_])
            Argument(read_builtin_number(object).value_or(Argument::pointer({})));
      }
    }
  } catch (const Error&) {
    return false;
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) {
      throw;  // An interrupt would not come again.
    }
    return false;
  }
  return true;
}

bool PlainOperands::add_array(nb::handle object, ArrayReader reader, ArrayScope& scope) {
  ForeignArray array;
  const StridedView& view = array.view;
  if (!reader(object, scope, array) || !array.owner ||
      (view.dimensions != 0 && !view.is_row_major())) {
    return false;
  }

  if (!device_) {
    device_ = view.first.device;
    owner_ = *array.owner;
  } else if (device_ != view.first.device || owner_ != *array.owner) {
    return false;
  }

  // Only a kernel on the CPU needs the size, and for that all arguments are read again.
  new (&arguments_[count_]) Argument(Argument::pointer(view.first));
  tensors_[count_] = reader == read_torch_tensor;
  return true;
}

}  // namespace kp::python
