#pragma once

// Other libraries' arrays, read in place.

#include <forward_list>
#include <optional>

#include "binding.hpp"
#include "host_buffer.hpp"
#include "kernelpack/strided_view.hpp"

namespace kp::python {

struct ForeignArray {
  StridedView view;
  /// The `cudaStream_t` on which its owner queues work, if it is on a GPU and its owner tells.
  std::optional<void*> stream;
};

/// What the arrays of one launch share. They are valid for as long as this and their objects are.
struct ArrayScope {
  /// Whether the kernel takes pointers. The shape of a contiguous array on a GPU then goes unread.
  bool for_pointers = false;
  std::forward_list<HostBuffer> buffers;
  std::forward_list<nb::object> owners;
  /// CuPy's current stream, which is asked for once.
  std::optional<void*> cupy_stream;
};

/// Fills in `array`, or says that `object` is no array after all.
using ArrayReader = bool (*)(nb::handle object, ArrayScope& scope, ForeignArray& array);

/// Makes launches read objects of exactly this type with `reader`, and not through a protocol.
void register_array_reader(nb::handle type, ArrayReader reader);

/// Reads anything with the buffer protocol, DLPack, `__cuda_array_interface__` or
/// `__array_interface__`. A NumPy scalar is a read-only array of no dimensions.
bool read_array(nb::handle object, ArrayScope& scope, ForeignArray& array);

}  // namespace kp::python
