#pragma once

// One reader for each way in which libraries offer their arrays.

#include "foreign_array.hpp"

namespace kp::python {

bool read_buffer(nb::handle object, ArrayScope& scope, ForeignArray& array);
/// `__cuda_array_interface__` or `__array_interface__`.
bool read_array_interface(nb::handle object, ArrayScope& scope, ForeignArray& array);
/// CuPy's own attributes, since its protocols cost as much as a launch.
bool read_cupy_array(nb::handle object, ArrayScope& scope, ForeignArray& array);
/// `__dlpack__`. With a `handshake`, the owner makes the default stream wait for its work.
bool read_dlpack_capsule(nb::handle object, ArrayScope& scope, ForeignArray& array,
                         bool handshake = true);
/// Only the handshake, for an array that has been read in another way.
void order_through_dlpack(nb::handle object, Device device, ArrayScope& scope);
/// `__dlpack_c_exchange_api__`, as PyTorch has it.
bool read_dlpack_exchange(nb::handle object, ArrayScope& scope, ForeignArray& array);
bool offers_dlpack_exchange(nb::handle type);

/// Sets a view's shape once `first` is set. `stride(axis)` is in bytes; null means row-major.
/// More dimensions than a view holds become one, if they are contiguous.
template <class Extent, class Stride>
void set_layout(StridedView& view, std::size_t dimensions, const Extent& extent,
                const Stride* stride) {
  const bool flatten = dimensions > StridedView::max_dimensions;
  const auto element_size = static_cast<std::int64_t>(view.first.element_size);
  std::int64_t count = 1;
  for (std::size_t axis = dimensions; axis-- > 0;) {
    const std::int64_t length = extent(axis);
    const std::int64_t step = stride != nullptr ? (*stride)(axis) : count * element_size;
    if (!flatten) {
      view.shape[axis] = length;
      view.strides[axis] = step;
    } else if (length > 1 && step != count * element_size) {
      fail(ErrorKind::limit, "An array of more than {} dimensions must be contiguous.",
           StridedView::max_dimensions);
    }
    count *= length;
  }
  view.dimensions = flatten ? 1 : dimensions;
  if (flatten) {
    view.shape[0] = count;
    view.strides[0] = element_size;
  }
}

}  // namespace kp::python
