#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernelpack/argument.hpp"

namespace kp {

/// An N-dimensional array in memory that something else owns, as Warp and Numba kernels take it.
struct StridedView {
  static constexpr std::size_t max_dimensions = 8;

  Argument::Pointer first;  ///< The element whose indices are all zero.
  std::size_t dimensions = 0;
  std::array<std::int64_t, max_dimensions> shape{};
  std::array<std::int64_t, max_dimensions> strides{};  ///< In bytes.

  /// Without `strides`, the elements follow each other in row-major order. Throws if the size of
  /// the memory at `first` is known and the view reaches outside it.
  static StridedView make(const Argument::Pointer& first, std::span<const std::int64_t> shape,
                          std::span<const std::int64_t> strides = {});

  std::int64_t element_count() const;

  /// Whether the dimensions from `from` on have no gaps and are in row-major order.
  bool is_row_major(std::size_t from = 0) const;
  bool is_column_major() const;
};

/// Views a `Buffer`, or a pointer to device memory, as an array. `strides` are in bytes.
template <class Storage>
  requires std::is_pointer_v<std::decay_t<Storage>> || requires(Storage s) { s.kernel_argument(); }
StridedView strided_view(Storage&& storage, const std::vector<std::int64_t>& shape,
                         const std::vector<std::int64_t>& strides = {}) {
  return StridedView::make(Argument::of(storage).as_pointer(), shape, strides);
}

}  // namespace kp
