#include "torch_tensors.hpp"

#include "array_protocols.hpp"
#include "attributes.hpp"
#include "core/scalar_table.hpp"

namespace kp::python {
namespace {

bool answers_yes(nb::handle tensor, nb::handle method) {
  PyObject* self = tensor.ptr();
  const nb::object answer = nb::steal(PyObject_VectorcallMethod(method.ptr(), &self, 1, nullptr));
  if (!answer.is_valid()) {
    nb::raise_python_error();
  }
  return answer.is(Py_True);
}

/// Before PyTorch 2.10, neither of its protocols tells which stream is current.
bool read_old_tensor(nb::handle tensor, ArrayScope& scope, ForeignArray& array) {
  if (!read_dlpack_capsule(tensor.attr("detach")(), scope, array, /*handshake=*/false)) {
    return false;
  }
  if (const Device device = *array.view.first.device; device.is_gpu()) {
    const nb::object cuda = nb::module_::import_("torch").attr("cuda");
    array.owner = ArrayOwner::on_stream(
        ArrayOwner::Kind::current_stream,
        to_stream(cuda.attr("current_stream")(device.index()), device).handle());
  }
  return true;
}

/// A wrapper such as a DTensor has no storage, nor has a tensor whose storage was freed. Its
/// address is then its offset from null, so only a low address needs the slow question.
bool lacks_storage(nb::handle tensor, const StridedView& view) {
  constexpr std::uintptr_t largest_offset = std::uintptr_t{1} << 40;
  const auto address = reinterpret_cast<std::uintptr_t>(view.first.address);
  if (address >= largest_offset || view.element_count() == 0) [[likely]] {
    return false;
  }
  return address == 0 || address == nb::cast<std::uintptr_t>(tensor.attr("storage_offset")()) *
                                        view.first.element_size;
}

struct VersionCounter {
  nb::handle increment;  ///< None before PyTorch 2.1, which has no way to say it.
  bool takes_tuple = false;
};

/// The public function is a few lines of Python round a private one, and costs as much again.
VersionCounter find_version_counter() {
  try {
    nb::object inner = nb::module_::import_("torch").attr("_C").attr("_increment_version");
    inner(nb::tuple());
    return {inner.release(), true};
  } catch (const nb::python_error&) {
    const nb::module_ graph = nb::module_::import_("torch.autograd.graph");
    return {attribute_or(graph, "increment_version"_name).release()};
  }
}

}  // namespace

bool read_torch_tensor(nb::handle object, ArrayScope& scope, ForeignArray& array) {
  if (!read_dlpack_exchange(object, scope, array) && !read_old_tensor(object, scope, array)) {
    return false;
  }
  array.tensor = object;

  const Argument::Pointer& first = array.view.first;
  const bool may_be_complex = first.element_type == ScalarType::none ||
                              traits_of(first.element_type).number_class == ScalarClass::complex;
  if (may_be_complex && answers_yes(object, "is_conj"_name)) {
    fail(ErrorKind::invalid_argument,
         "The tensor is a conjugated view, which its memory does not show. Use resolve_conj().");
  }
  if (answers_yes(object, "is_neg"_name)) {
    fail(ErrorKind::invalid_argument,
         "The tensor is a negated view, which its memory does not show. Use resolve_neg().");
  }
  if (lacks_storage(object, array.view)) {
    fail(ErrorKind::invalid_argument,
         "The {} has no memory of its own: it wraps other tensors, or its storage was freed. Pass "
         "a plain tensor, such as a DTensor's to_local().",
         type_name_of(object));
  }
  return true;
}

void note_tensor_write(nb::handle tensor) {
  static VersionCounter counter;
  if (!counter.increment.is_valid()) {
    counter = find_version_counter();
  }
  if (counter.takes_tuple) {
    counter.increment(nb::make_tuple(tensor));
  } else if (!counter.increment.is_none()) {
    counter.increment(tensor);
  }
}

}  // namespace kp::python
