#include "foreign_array.hpp"

#include <algorithm>

#include "array_protocols.hpp"

namespace kp::python {
namespace {

struct TypeReader {
  PyObject* type;  ///< Holds a reference for good, so that no other type can take its address.
  ArrayReader read;
};

std::vector<TypeReader>& type_readers() {
  static std::vector<TypeReader> readers;
  return readers;
}

bool read_by_attributes(nb::handle object, ArrayScope& scope, ForeignArray& array) {
  return read_array_interface(object, scope, array) || read_dlpack_capsule(object, scope, array);
}

/// A library that has not been imported has made no arrays, so this imports none.
bool is_instance_of(nb::handle object, const char* library, const char* type) {
  const nb::handle module = PyDict_GetItemString(PyImport_GetModuleDict(), library);
  return module.is_valid() && nb::hasattr(module, type) &&
         nb::isinstance(object, module.attr(type));
}

/// Before PyTorch 2.10, neither of its protocols tells which stream is current.
bool read_old_torch_tensor(nb::handle object, ArrayScope& scope, ForeignArray& array) {
  if (!read_dlpack_capsule(object.attr("detach")(), scope, array)) {
    return false;
  }
  if (const Device device = *array.view.first.device; device.is_gpu()) {
    const nb::object cuda = nb::module_::import_("torch").attr("cuda");
    array.stream = to_stream(cuda.attr("current_stream")(device.index()), device).handle();
  }
  return true;
}

ArrayReader choose_reader(nb::handle object) {
  if (is_instance_of(object, "cupy", "ndarray")) {
    return read_cupy_array;
  }
  if (offers_dlpack_exchange(object.type())) {
    return read_dlpack_exchange;
  }
  if (is_instance_of(object, "torch", "Tensor")) {
    return read_old_torch_tensor;
  }
  // A type that is at home on a GPU may have the buffer protocol only for its arrays on the host.
  if (PyObject_CheckBuffer(object.ptr()) != 0 &&
      !nb::hasattr(object.type(), "__cuda_array_interface__")) {
    return read_buffer;
  }
  return read_by_attributes;
}

}  // namespace

void register_array_reader(nb::handle type, ArrayReader reader) {
  type_readers().push_back({type.inc_ref().ptr(), reader});
}

bool read_array(nb::handle object, ArrayScope& scope, ForeignArray& array) {
  constexpr std::size_t most_remembered = 64;
  const auto known = std::ranges::find(type_readers(), object.type().ptr(), &TypeReader::type);
  if (known != type_readers().end()) {
    return known->read(object, scope, array);
  }
  const ArrayReader reader = choose_reader(object);
  if (type_readers().size() < most_remembered) {
    register_array_reader(object.type(), reader);
  }
  return reader(object, scope, array);
}

}  // namespace kp::python
