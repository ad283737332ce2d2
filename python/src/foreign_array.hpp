#pragma once

// Other libraries' arrays, read in place.

#include <forward_list>
#include <optional>

#include "array_owner.hpp"
#include "binding.hpp"
#include "host_buffer.hpp"
#include "kernelpack/strided_view.hpp"

namespace kp::detail {
class Lender;
}

namespace kp::python {

struct ForeignArray {
  StridedView view;
  std::optional<ArrayOwner> owner;  ///< If it is on a GPU.
  nb::handle tensor;                ///< Set if it is PyTorch's, whose autograd must hear of writes.
  const detail::Lender* lender = nullptr;  ///< Set if it is ours, and borrowed in turn.
};

/// What the arrays of one launch share. They are valid for as long as this and their objects are.
struct ArrayScope {
  /// Whether the kernel takes pointers. The shape of a contiguous array on a GPU then goes unread.
  bool for_pointers = false;
  std::forward_list<HostBuffer> buffers;
  std::forward_list<nb::object> owners;
  /// CuPy's current stream, which is asked for once.
  std::optional<void*> cupy_stream;
  /// The object of the last current stream that was asked for.
  nb::object current_stream;
};

/// Fills in `array`, or says that `object` is no array after all.
using ArrayReader = bool (*)(nb::handle object, ArrayScope& scope, ForeignArray& array);

/// Makes launches read objects of exactly this type with `reader`, and not through a protocol.
void register_array_reader(nb::handle type, ArrayReader reader);

/// Spares launches the search for a protocol, on objects of exactly this type.
void register_as_no_array(nb::handle type);

/// Null unless an object of this type has been read before.
ArrayReader known_reader_of(nb::handle object);

/// Reads anything with the buffer protocol, DLPack, `__cuda_array_interface__` or
/// `__array_interface__`. A NumPy scalar is a read-only array of no dimensions.
bool read_array(nb::handle object, ArrayScope& scope, ForeignArray& array);

}  // namespace kp::python
