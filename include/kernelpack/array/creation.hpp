#pragma once

// New arrays. Each function takes the element type at run time, or as a template argument.

#include <optional>
#include <ranges>
#include <span>

#include "kernelpack/array/array.hpp"

namespace kp {

Array full(const Placement& where, const Shape& shape, const Number& value, ScalarType type);

inline Array empty(const Placement& where, const Shape& shape, ScalarType type) {
  return {where, shape, type};
}

inline Array zeros(const Placement& where, const Shape& shape, ScalarType type) {
  return full(where, shape, 0, type);
}

/// From `start` up to, and not including, `stop`. By default the type is that of the three numbers.
Array arange(const Placement& where, const Number& start, const Number& stop,
             const Number& step = 1, std::optional<ScalarType> type = std::nullopt);

template <class T>
Array full(const Placement& where, const Shape& shape, const Number& value) {
  return full(where, shape, value, scalar_type_of<T>);
}

template <class T>
Array empty(const Placement& where, const Shape& shape) {
  return empty(where, shape, scalar_type_of<T>);
}

template <class T>
Array zeros(const Placement& where, const Shape& shape) {
  return zeros(where, shape, scalar_type_of<T>);
}

template <class T>
Array arange(const Placement& where, const Number& start, const Number& stop,
             const Number& step = 1) {
  return arange(where, start, stop, step, scalar_type_of<T>);
}

/// A copy of the host's `values`, in one dimension.
template <std::ranges::contiguous_range Range>
Array asarray(const Placement& where, const Range& values) {
  Array array = empty<std::ranges::range_value_t<Range>>(where, std::ranges::size(values));
  array.write(std::as_bytes(std::span(values)));
  return array;
}

/// Joins arrays whose shapes differ only along `axis`, in their common type.
Array concatenate(const std::vector<Array>& arrays, int axis = 0);

}  // namespace kp
