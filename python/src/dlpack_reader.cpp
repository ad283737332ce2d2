// DLPack, version 1. Tensors are only borrowed for a launch, so no capsule is ever consumed.

#include <nanobind/ndarray.h>

#include <algorithm>

#include "array_protocols.hpp"
#include "attributes.hpp"
#include "core/scalar_table.hpp"
#include "runtime/backend.hpp"

namespace kp::python {
namespace {

using Tensor = nb::dlpack::dltensor;
using TypeCode = nb::dlpack::dtype_code;

/// `DLManagedTensorVersioned`.
struct VersionedTensor {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  void* manager;
  void* deleter;
  std::uint64_t flags;
  Tensor tensor;
};

constexpr std::uint64_t read_only_flag = 1;
constexpr std::uint64_t copied_flag = 2;

/// `DLPackExchangeAPI`.
struct ExchangeTable {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  const ExchangeTable* older;
  void* unused[3];
  int (*borrow_tensor)(void* object, Tensor* tensor);
  int (*current_stream)(std::int32_t device_type, std::int32_t device_index, void** stream);
};

constexpr std::pair<TypeCode, ScalarClass> dlpack_classes[] = {
    {TypeCode::Float, ScalarClass::real},
    {TypeCode::Int, ScalarClass::signed_integer},
    {TypeCode::UInt, ScalarClass::unsigned_integer},
    {TypeCode::Bool, ScalarClass::boolean},
    {TypeCode::Complex, ScalarClass::complex},
};

/// `none` for a type that is only known by its size, such as an 8-bit float.
ScalarType scalar_of_dlpack(nb::dlpack::dtype type) {
  const auto code = static_cast<TypeCode>(type.code);
  if (code == TypeCode::Bfloat && type.bits == 16) {
    return ScalarType::bfloat16;
  }
  const auto* row =
      std::ranges::find(dlpack_classes, code, &std::pair<TypeCode, ScalarClass>::first);
  for (const ScalarTraits& traits : scalar_table()) {
    if (row != std::end(dlpack_classes) && traits.number_class == row->second &&
        traits.size * 8 == type.bits) {
      return traits.type;
    }
  }
  return ScalarType::none;
}

std::string_view name_of_dlpack(nb::dlpack::dtype type) {
  constexpr std::uint8_t first_float8_code = 7;
  const std::size_t index = type.code - std::size_t{first_float8_code};
  return index < std::size(eight_bit_floats) ? eight_bit_floats[index].name
                                             : "a type that kernelpack lacks";
}

bool is_dlpack_gpu(std::int32_t type) {
  return type == nb::device::cuda::value || type == nb::device::cuda_managed::value;
}

Device device_of_dlpack(nb::dlpack::device device) {
  if (is_dlpack_gpu(device.device_type)) {
    return Device::cuda(device.device_id);
  }
  if (device.device_type != nb::device::cpu::value &&
      device.device_type != nb::device::cuda_host::value) {
    fail(ErrorKind::invalid_argument,
         "The array is on a device of DLPack's type {}, which is neither the CPU nor a CUDA GPU.",
         device.device_type);
  }
  return Device::cpu();
}

void read_tensor(const Tensor& tensor, StridedView& view) {
  if (tensor.dtype.bits % 8 != 0 || tensor.dtype.lanes != 1) {
    fail(ErrorKind::invalid_argument, "The array's elements are packed: {} of {} bits.",
         counted(tensor.dtype.lanes, "lane"), tensor.dtype.bits);
  }
  const std::int64_t size = tensor.dtype.bits / 8;
  view.first = {.address = static_cast<const std::byte*>(tensor.data) + tensor.byte_offset,
                .element_type = scalar_of_dlpack(tensor.dtype),
                .element_size = static_cast<std::size_t>(size),
                .device = device_of_dlpack(tensor.device)};
  if (view.first.element_type == ScalarType::none) {
    view.first.element_name = name_of_dlpack(tensor.dtype);
  }
  const auto extent = [&](std::size_t axis) { return tensor.shape[axis]; };
  const auto stride = [&](std::size_t axis) { return tensor.strides[axis] * size; };
  set_layout(view, tensor.ndim, extent, tensor.strides != nullptr ? &stride : nullptr);
}

const ExchangeTable* find_exchange_table(nb::handle type) {
  constexpr const char* name = "dlpack_exchange_api";
  const nb::object capsule = attribute_or(type, "__dlpack_c_exchange_api__"_name);
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) {
    return nullptr;
  }
  const auto* table = static_cast<const ExchangeTable*>(PyCapsule_GetPointer(capsule.ptr(), name));
  while (table != nullptr && table->major_version != 1) {
    table = table->older;
  }
  return table != nullptr && table->borrow_tensor != nullptr ? table : nullptr;
}

/// DLPack's numbers for streams.
constexpr int default_stream = 1;
constexpr int no_stream = -1;

/// The stream that an array's owner is to make wait for its work. While the default one is barred,
/// using it would spoil a capture.
nb::object stream_to_wait(Device device) {
  const bool is_barred = detail::Backend::of(device).capture_of(nullptr) == detail::Capture::barred;
  return nb::cast(is_barred ? no_stream : default_stream);
}

nb::object export_capsule(nb::handle object, nb::handle stream) {
  const nb::object method = object.attr("__dlpack__");
  try {
    return method("stream"_a = stream, "max_version"_a = nb::make_tuple(1, 0));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) {
      throw;
    }
    return method("stream"_a = stream);  // From before DLPack had versions.
  }
}

}  // namespace

bool offers_dlpack_exchange(nb::handle type) {
  return find_exchange_table(type) != nullptr;
}

bool read_dlpack_exchange(nb::handle object, ArrayScope& /*scope*/, ForeignArray& array) {
  // The table belongs to the type for good. The last type is kept alive, so it cannot be mistaken.
  static auto& last_type = *new nb::object;
  static const ExchangeTable* last_table = nullptr;
  if (!last_type.is(object.type())) {
    last_table = find_exchange_table(object.type());
    last_type = nb::borrow(object.type());
  }
  const ExchangeTable* table = last_table;
  if (table == nullptr) {
    return false;
  }
  Tensor tensor;
  if (table->borrow_tensor(object.ptr(), &tensor) != 0) {
    throw nb::python_error();
  }
  read_tensor(tensor, array.view);

  if (is_dlpack_gpu(tensor.device.device_type)) {
    void* stream = nullptr;
    if (table->current_stream(tensor.device.device_type, tensor.device.device_id, &stream) != 0) {
      throw nb::python_error();
    }
    array.owner = ArrayOwner::on_stream(ArrayOwner::Kind::current_stream, stream);
  }
  return true;
}

void order_through_dlpack(nb::handle object, Device device, ArrayScope& scope) {
  scope.owners.push_front(export_capsule(object, stream_to_wait(device)));
}

bool read_dlpack_capsule(nb::handle object, ArrayScope& scope, ForeignArray& array,
                         bool handshake) {
  if (!has_attribute(object, "__dlpack__"_name)) {
    return false;
  }
  const nb::object place = object.attr("__dlpack_device__")();
  nb::object stream = nb::none();
  if (is_dlpack_gpu(nb::cast<int>(nb::int_(place[0])))) {
    stream =
        handshake ? stream_to_wait(Device::cuda(nb::cast<int>(place[1]))) : nb::cast(no_stream);
    array.owner = {ArrayOwner::Kind::hidden_stream};
  }

  PyObject* capsule = scope.owners.emplace_front(export_capsule(object, stream)).ptr();
  if (PyCapsule_IsValid(capsule, "dltensor") != 0) {
    read_tensor(*static_cast<Tensor*>(PyCapsule_GetPointer(capsule, "dltensor")), array.view);
    return true;
  }
  const auto* versioned =
      static_cast<VersionedTensor*>(PyCapsule_GetPointer(capsule, "dltensor_versioned"));
  if (versioned == nullptr) {
    throw nb::python_error();
  }
  if (versioned->major_version != 1 || (versioned->flags & copied_flag) != 0) {
    fail(ErrorKind::invalid_argument, "The array cannot be used in place through DLPack 1.");
  }
  read_tensor(versioned->tensor, array.view);
  array.view.first.read_only = (versioned->flags & read_only_flag) != 0;
  return true;
}

}  // namespace kp::python
