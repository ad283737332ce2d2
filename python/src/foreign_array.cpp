#include "foreign_array.hpp"

#include <algorithm>

#include "array_protocols.hpp"
#include "attributes.hpp"
#include "runtime/cuda/context.hpp"
#include "torch_tensors.hpp"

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
  if (!read_array_interface(object, scope, array)) {
    return read_dlpack_capsule(object, scope, array);
  }
  if (array.owner && array.owner->kind == ArrayOwner::Kind::hidden_stream) {
    const Device device = *array.view.first.device;
    try {
      order_through_dlpack(object, device, scope);
    } catch (const nb::python_error&) {
      // DLPack has no structs, for one. Then only waiting for all work is sure.
      array.owner = {ArrayOwner::Kind::foreign_context,
                     cuda::primary_context(device.index()).handle};
    }
  }
  return true;
}

/// A library that has not been imported has made no arrays, so this imports none.
bool is_instance_of(nb::handle object, const char* library, nb::handle type) {
  const nb::handle module = PyDict_GetItemString(PyImport_GetModuleDict(), library);
  return module.is_valid() && has_attribute(module, type) &&
         nb::isinstance(object, module.attr(type));
}

/// Warp's interface names no stream. Its work on an array goes to its device's current one.
bool read_warp_array(nb::handle object, ArrayScope& scope, ForeignArray& array) {
  if (!read_array_interface(object, scope, array)) {
    return read_dlpack_capsule(object, scope, array);
  }
  if (const Device device = *array.view.first.device; device.is_gpu()) {
    scope.current_stream = object.attr("device").attr("stream");
    array.owner = ArrayOwner::on_stream(ArrayOwner::Kind::current_stream,
                                        to_stream(scope.current_stream, device).handle());
  }
  return true;
}

/// As a buffer, NumPy's datetime64 or timedelta64 would be eight bytes with no unit.
bool read_time(nb::handle object, ArrayScope& scope, ForeignArray& array) {
  const nb::handle time = scope.owners.emplace_front(attribute_or(object, "asm8"_name, object));
  const bool is_read = read_array_interface(time, scope, array);
  array.view.first.read_only = true;
  return is_read;
}

ArrayReader choose_reader(nb::handle object) {
  // Those of pandas have `asm8`. Their `value`, in nanoseconds, would pass for an enumerator's.
  if (is_instance_of(object, "numpy", "datetime64"_name) ||
      is_instance_of(object, "numpy", "timedelta64"_name) ||
      has_attribute(object.type(), "asm8"_name)) {
    return read_time;
  }
  if (is_instance_of(object, "cupy", "ndarray"_name)) {
    return read_cupy_array;
  }
  if (is_instance_of(object, "torch", "Tensor"_name)) {
    return read_torch_tensor;
  }
  if (offers_dlpack_exchange(object.type())) {
    return read_dlpack_exchange;
  }
  if (is_instance_of(object, "warp", "array"_name)) {
    return read_warp_array;
  }
  // A type that is at home on a GPU may have the buffer protocol only for its arrays on the host.
  if (PyObject_CheckBuffer(object.ptr()) != 0 &&
      !has_attribute(object.type(), "__cuda_array_interface__"_name)) {
    return read_buffer;
  }
  return read_by_attributes;
}

}  // namespace

void register_array_reader(nb::handle type, ArrayReader reader) {
  type_readers().push_back({type.inc_ref().ptr(), reader});
}

void register_as_no_array(nb::handle type) {
  register_array_reader(type, [](nb::handle, ArrayScope&, ForeignArray&) { return false; });
}

ArrayReader known_reader_of(nb::handle object) {
  const auto known = std::ranges::find(type_readers(), object.type().ptr(), &TypeReader::type);
  return known != type_readers().end() ? known->read : nullptr;
}

bool read_array(nb::handle object, ArrayScope& scope, ForeignArray& array) {
  constexpr std::size_t most_remembered = 64;
  if (const ArrayReader known = known_reader_of(object)) {
    return known(object, scope, array);
  }
  const ArrayReader reader = choose_reader(object);
  if (type_readers().size() < most_remembered) {
    register_array_reader(object.type(), reader);
  }
  return reader(object, scope, array);
}

}  // namespace kp::python
