// The protocols that describe elements in NumPy's or the struct module's notation.

#include "array_protocols.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "attributes.hpp"
#include "core/scalar_table.hpp"
#include "runtime/cuda/foreign_context.hpp"

namespace kp::python {
namespace {

[[noreturn]] void refuse_elements(std::string_view notation) {
  fail(ErrorKind::invalid_argument,
       "The array's elements, '{}', are not numbers or structs in this machine's byte order.",
       notation);
}

ScalarType find_scalar(ScalarClass number_class, std::size_t size, std::string_view notation) {
  for (const ScalarTraits& traits : scalar_table()) {
    if (traits.number_class == number_class && traits.size == size &&
        traits.type != ScalarType::bfloat16) {
      return traits.type;
    }
  }
  refuse_elements(notation);
}

struct ClassCodes {
  ScalarClass number_class;
  std::string_view struct_codes;
  char numpy_code;
};

constexpr ClassCodes class_codes[] = {
    {ScalarClass::real, "efd", 'f'},
    {ScalarClass::signed_integer, "bhilqn", 'i'},
    {ScalarClass::unsigned_integer, "BHILQNc", 'u'},
    {ScalarClass::boolean, "?", 'b'},
    {ScalarClass::complex, "ZFD", 'c'},
};

/// Whether a struct's format has a field in the other byte order, or one that is a Python object.
bool has_foreign_field(std::string_view format) {
  bool in_name = false;
  return std::ranges::any_of(format, [&](char code) {
    in_name ^= code == ':';
    return !in_name && contains(">!O", {&code, 1});
  });
}

/// Reads "f", "<i" or "T{...}".
ScalarType scalar_of_format(std::string_view format, std::size_t size) {
  const std::string_view code =
      format.substr(std::min(format.find_first_not_of("@=<"), format.size()));
  for (const ClassCodes& codes : class_codes) {
    if (!code.empty() && contains(codes.struct_codes, code.substr(0, 1))) {
      return find_scalar(codes.number_class, size, format);
    }
  }
  if ((!code.starts_with("T{") && !code.ends_with('x')) || has_foreign_field(code)) {
    refuse_elements(format);
  }
  return ScalarType::none;
}

/// What the array's `dtype` calls an 8-bit float, or else "struct".
std::string_view name_of_bytes(nb::handle array) {
  const auto name = nb::cast<std::string>(nb::str(attribute_or(array, "dtype"_name)));
  const auto* known = std::ranges::find_if(
      eight_bit_floats, [&](const EightBitFloat& format) { return name.ends_with(format.name); });
  return known != std::end(eight_bit_floats) ? known->name : "struct";
}

/// "datetime64[ns]" for "<M8[ns]", in a string that lasts.
std::string_view name_of_time(std::string_view text) {
  static std::set<std::string> names;
  return *names
              .insert(
                  formatted("{}64{}", text[1] == 'M' ? "datetime" : "timedelta", text.substr(3)))
              .first;
}

/// Reads "<f4", "<M8[ns]" or "|V12", which `array` gave.
void read_type_string(std::string_view text, nb::handle array, Argument::Pointer& pointer) {
  if (text.starts_with("<M8") || text.starts_with("<m8")) {
    pointer.element_size = sizeof(std::int64_t);
    pointer.element_name = name_of_time(text);
    return;
  }

  const auto size = text.size() > 2 ? parse_number<std::size_t>(text.substr(2)) : std::nullopt;
  if (!size || text[0] == '>') {
    refuse_elements(text);
  }
  pointer.element_size = *size;

  // A struct has no byte order. This is how PyTorch and ml_dtypes write bfloat16.
  if (text == "<V2") {
    pointer.element_type = ScalarType::bfloat16;
    return;
  }
  if (text[1] == 'V' || text == "<f1") {
    pointer.element_name = *size == 1 ? name_of_bytes(array) : "struct";
    return;
  }
  const auto* codes = std::ranges::find(class_codes, text[1], &ClassCodes::numpy_code);
  if (codes == std::end(class_codes)) {
    refuse_elements(text);
  }
  pointer.element_type = find_scalar(codes->number_class, *size, text);
}

void set_layout_from_tuples(StridedView& view, nb::handle shape, nb::handle strides) {
  const auto extent = [&](std::size_t axis) { return nb::cast<std::int64_t>(shape[axis]); };
  const auto stride = [&](std::size_t axis) { return nb::cast<std::int64_t>(strides[axis]); };
  set_layout(view, nb::len(shape), extent, strides.is_none() ? nullptr : &stride);
}

void* as_address(nb::handle number) {
  return reinterpret_cast<void*>(nb::cast<std::uintptr_t>(number));
}

/// Sets the array's device and owner, of which `__cuda_array_interface__` says little.
void locate_on_gpu(nb::handle object, const nb::dict& interface, ForeignArray& array) {
  using enum ArrayOwner::Kind;
  Argument::Pointer& first = array.view.first;
  first.device = Device::cuda(0);  // Opens the driver, or says why it cannot.
  const cuda::MemoryPlace place =
      first.address == nullptr ? cuda::MemoryPlace() : cuda::place_of(first.address);
  first.device = Device::cuda(place.gpu);

  // Before version 3 it has no stream, so its silence does not mean that the array is ready.
  constexpr int first_with_streams = 3;
  const nb::object stream = interface.get("stream", nb::none());
  if (place.foreign_context != nullptr) {
    array.owner = {foreign_context, place.foreign_context};
  } else if (!stream.is_none()) {
    array.owner = ArrayOwner::on_stream(own_stream, as_address(stream));
  } else if (nb::cast<int>(interface.get("version", nb::int_(0))) < first_with_streams &&
             has_attribute(object, "__dlpack__"_name)) {
    array.owner = {hidden_stream};
  } else {
    array.owner = {unstated};
  }
}

/// CuPy's dtypes are NumPy's, of which each plain one exists once.
void read_cached_dtype(const nb::object& dtype, nb::handle array, Argument::Pointer& pointer) {
  static std::vector<std::tuple<PyObject*, ScalarType, std::size_t>> known;
  for (const auto& [object, type, size] : known) {
    if (object == dtype.ptr()) {
      pointer.element_type = type;
      pointer.element_size = size;
      return;
    }
  }
  read_type_string(nb::cast<std::string>(dtype.attr("str")), array, pointer);
  if (pointer.element_type != ScalarType::none && known.size() < scalar_table().size()) {
    known.emplace_back(dtype.inc_ref().ptr(), pointer.element_type, pointer.element_size);
  }
}

Device cached_gpu(int index) {
  static constinit std::optional<Device> last;
  static constinit int last_index = 0;
  if (!last || index != last_index) [[unlikely]] {
    last = Device::cuda(index);
    last_index = index;
  }
  return *last;
}

void* current_cupy_stream(int gpu, ArrayScope& scope) {
  static nb::handle get_current;
  static nb::handle null_stream;
  static Attribute handle("ptr"_name);
  if (!null_stream.is_valid()) [[unlikely]] {
    const nb::module_ cuda = nb::module_::import_("cupy.cuda");
    get_current = nb::getattr(cuda, "get_current_stream").release();
    null_stream = nb::getattr(cuda.attr("Stream"), "null").release();
  }

  scope.current_stream = get_current(gpu);
  if (scope.current_stream.is(null_stream)) {
    return nullptr;  // Asking for its handle would be a twentieth of our cost.
  }
  return reinterpret_cast<void*>(handle.number_of(scope.current_stream));
}

}  // namespace

bool read_buffer(nb::handle object, ArrayScope& scope, ForeignArray& array) {
  const Py_buffer& buffer = scope.buffers.emplace_front(object, PyBUF_RECORDS_RO).get();
  const auto size = static_cast<std::size_t>(buffer.itemsize);
  array.view.first = {
      .address = buffer.buf,
      .element_type = scalar_of_format(buffer.format != nullptr ? buffer.format : "B", size),
      .element_size = size,
      .read_only = buffer.readonly != 0,
      .device = Device::cpu()};
  if (array.view.first.element_type == ScalarType::none) {
    array.view.first.element_name = "struct";
  }
  const auto extent = [&](std::size_t axis) { return buffer.shape[axis]; };
  const auto stride = [&](std::size_t axis) { return buffer.strides[axis]; };
  set_layout(array.view, buffer.ndim, extent, buffer.strides != nullptr ? &stride : nullptr);
  return true;
}

bool read_array_interface(nb::handle object, ArrayScope& scope, ForeignArray& array) {
  nb::object found = attribute_or(object, "__cuda_array_interface__"_name);
  const bool on_gpu = !found.is_none();
  if (!on_gpu) {
    found = attribute_or(object, "__array_interface__"_name);
  }
  if (!nb::isinstance<nb::dict>(found)) {
    return false;
  }
  const auto interface = nb::borrow<nb::dict>(scope.owners.emplace_front(found));
  const nb::object data = interface.get("data", nb::none());
  if (!nb::isinstance<nb::tuple>(data)) {
    return false;
  }
  if (!interface.get("mask", nb::none()).is_none()) {
    fail(ErrorKind::invalid_argument, "The array is masked, and a kernel would ignore the mask.");
  }
  Argument::Pointer& first = array.view.first;
  first.address = data[0].is_none() ? nullptr : as_address(data[0]);
  first.read_only = nb::cast<bool>(nb::bool_(data[1]));
  first.device = Device::cpu();
  read_type_string(nb::cast<std::string>(interface["typestr"]), object, first);
  set_layout_from_tuples(array.view, interface["shape"], interface.get("strides", nb::none()));
  if (on_gpu) {
    locate_on_gpu(object, interface, array);
  }
  return true;
}

bool read_cupy_array(nb::handle object, ArrayScope& scope, ForeignArray& array) {
  static Attribute data("data"_name);
  static Attribute address("ptr"_name);
  static Attribute device_id("device_id"_name);
  static Attribute dtype("dtype"_name);
  static Attribute contiguous("_c_contiguous"_name);

  const nb::object memory = data.of(object);
  const int index = std::max<int>(device_id.number_of(memory), 0);
  StridedView& view = array.view;
  view.first.address = reinterpret_cast<void*>(address.number_of(memory));
  view.first.device = cached_gpu(index);
  read_cached_dtype(dtype.of(object), object, view.first);
  if (!scope.for_pointers || !contiguous.of(object).is(Py_True)) {
    set_layout_from_tuples(view, nb::getattr(object, "shape"), nb::getattr(object, "strides"));
  }

  if (!scope.cupy_stream) {
    scope.cupy_stream = current_cupy_stream(index, scope);
  }
  array.owner = ArrayOwner::on_stream(ArrayOwner::Kind::current_stream, *scope.cupy_stream);
  return true;
}

}  // namespace kp::python
