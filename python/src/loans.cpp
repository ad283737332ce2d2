#include "loans.hpp"

#include "array/layout.hpp"
#include "array/sharing.hpp"
#include "array_protocols.hpp"
#include "attributes.hpp"
#include "runtime/cuda/foreign_context.hpp"
#include "torch_tensors.hpp"

namespace kp::python {
namespace {

/// Keeps another library's array alive and in place, and takes turns with that library.
class Loan final : public detail::Lender {
 public:
  explicit Loan(nb::handle object) : object_(nb::borrow(object)) {}

  bool read() {
    if (!read_array(object_, scope_, array_)) {
      return false;
    }
    if (array_.tensor.is_valid()) {
      // A tensor can be given other storage, as by `model.double()`. A second one keeps the first.
      object_ = object_.attr("detach")();
      array_.tensor = object_;
    }
    if (array_.owner) {
      if (void* context = cuda::current_foreign_context(array_.view.first.device->index())) {
        array_.owner = {ArrayOwner::Kind::foreign_context, context};
      }
    }
    return true;
  }

  const ForeignArray& array() const { return array_; }

  /// Whether the array's own stream, the default one, is not all that the lender needs.
  bool needs_attention() const {
    const bool is_on_default =
        !array_.owner ||
        (array_.owner->handle == nullptr && array_.owner->kind != ArrayOwner::Kind::hidden_stream);
    return !is_on_default || array_.tensor.is_valid();
  }

  void before(const Stream& stream) const override {
    if (array_.tensor.is_valid()) {
      check_storage();
    }
    if (array_.owner) {
      array_.owner->before(stream);
    }
  }

  void after(const Stream& stream) const override {
    if (array_.owner) {
      array_.owner->after(stream);
    }
  }

  void note_write() const override {
    if (array_.tensor.is_valid()) {
      const nb::gil_scoped_acquire gil;
      note_tensor_write(array_.tensor);
    }
  }

 private:
  /// Resizing a tensor's storage moves or frees it, whoever else holds that.
  void check_storage() const {
    const nb::gil_scoped_acquire gil;
    const auto address = nb::cast<std::uintptr_t>(array_.tensor.attr("data_ptr")());
    if (address != reinterpret_cast<std::uintptr_t>(array_.view.first.address) &&
        array_.view.element_count() > 0) {
      fail(ErrorKind::invalid_argument,
           "The array shares a tensor's storage, which has been resized since. Make it again from "
           "the tensor.");
    }
  }

  nb::object object_;
  ArrayScope scope_;  ///< It keeps the lender's stream alive too.
  ForeignArray array_;
};

Strides strides_in_elements(const StridedView& view) {
  const auto size = static_cast<std::int64_t>(view.first.element_size);
  Strides strides;
  for (std::size_t axis = 0; axis < view.dimensions; ++axis) {
    if (view.shape[axis] > 1 && view.strides[axis] % size != 0) {
      fail(ErrorKind::invalid_argument, "A stride of {} bytes splits the elements. Use a copy.",
           view.strides[axis]);
    }
    strides.push_back(view.strides[axis] / size);
  }
  return strides;
}

}  // namespace

std::optional<Array> borrow_array(nb::handle object) {
  const std::shared_ptr<Loan> loan(new Loan(object), delete_with_gil<Loan>);
  if (!loan->read()) {
    return std::nullopt;
  }

  const StridedView& view = loan->array().view;
  Array array = Array::borrow(*view.first.device, const_cast<void*>(view.first.address),
                              std::vector(view.shape.data(), view.shape.data() + view.dimensions),
                              view.first.element_type, strides_in_elements(view), loan);
  if (loan->needs_attention()) {
    detail::ArrayViews::set_lender(array, loan.get());
  }
  return view.first.read_only ? array.as_read_only() : array;
}

bool read_own_array(nb::handle object, ArrayScope& /*scope*/, ForeignArray& foreign) {
  const auto& array = nb::cast<const Array&>(object.attr("_handle"_name));
  const std::size_t size = size_of(array.type());
  foreign.view.first = {.address = array.data(),
                        .element_type = array.type(),
                        .element_size = size,
                        .read_only = array.is_read_only(),
                        .device = array.device()};
  const auto extent = [&](std::size_t axis) { return array.shape()[axis]; };
  const auto stride = [&](std::size_t axis) { return array.strides()[axis] * std::int64_t(size); };
  set_layout(foreign.view, array.shape().size(), extent, &stride);

  foreign.lender = detail::ArrayViews::lender_of(array);
  if (array.device().is_gpu()) {
    foreign.owner = ArrayOwner::on_stream(ArrayOwner::Kind::own_stream, array.stream().handle());
  }
  return true;
}

}  // namespace kp::python
