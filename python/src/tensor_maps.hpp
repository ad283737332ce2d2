#pragma once

#include "foreign_array.hpp"
#include "kernelpack/tensor_map.hpp"

namespace kp::python {

/// Python's `TensorMap`. A launch reads the array again, to learn its stream of the moment.
struct MappedArray {
  TensorMap map;
  nb::object array;

  /// Throws unless the array, as it was just read, still lies as the map says.
  void check_unmoved(const StridedView& now) const;
};

}  // namespace kp::python
