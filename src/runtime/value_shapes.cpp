#include "runtime/value_shapes.hpp"

#include <algorithm>
#include <cstring>

#include "core/members.hpp"
#include "core/scalar_table.hpp"
#include "runtime/conversion.hpp"
#include "runtime/time_units.hpp"
#include "system/overloaded.hpp"
#include "system/text.hpp"

namespace kp {
namespace {

template <class Number, class... Others>
Argument read_as_one_of(ScalarType type, const void* address) {
  if (type == scalar_type_of<Number>) {
    Number number;
    std::memcpy(&number, address, sizeof number);
    return Argument::of(number);
  }
  if constexpr (sizeof...(Others) > 0) {
    return read_as_one_of<Others...>(type, address);
  }
  return Argument::bytes({.data = address, .size = size_of(type), .type = type});
}

Value read_from_axis(const StridedView& view, std::size_t axis, const std::byte* address) {
  if (axis == view.dimensions) {
    return read_number(view.first.element_type, address);
  }
  Value::List items;
  items.reserve(view.shape[axis]);
  for (std::int64_t i = 0; i < view.shape[axis]; ++i) {
    items.push_back(read_from_axis(view, axis + 1, address + i * view.strides[axis]));
  }
  return Value::list(std::move(items));
}

std::string describe_view(const StridedView& view) {
  const std::string_view name = view.first.element_name;
  if (is_time(name) && view.dimensions == 0) {
    return formatted("a {}", name);
  }

  std::vector<std::string> extents;
  extents.reserve(view.dimensions);
  for (std::size_t axis = 0; axis < view.dimensions; ++axis) {
    extents.push_back(std::to_string(view.shape[axis]));
  }
  std::string elements(is_time(name) ? name : name_of(view.first.element_type));
  if (view.first.element_type == ScalarType::none && !is_time(name)) {
    elements = formatted("{}-byte structs", view.first.element_size);
  }
  return formatted("an array of {} with shape ({})", elements, join(extents, ", "));
}

}  // namespace

bool has_shape_or_is_flat(const StridedView& view, std::span<const std::uint32_t> shape) {
  if (view.dimensions == shape.size()) {
    return std::equal(shape.begin(), shape.end(), view.shape.begin());
  }
  return view.dimensions == 1 && !shape.empty() &&
         static_cast<std::size_t>(view.shape[0]) == element_count(shape);
}

Argument read_number(ScalarType type, const void* address) {
  return read_as_one_of<float, double, std::int32_t, std::int64_t, std::uint32_t, std::uint64_t,
                        std::int16_t, std::uint16_t, std::int8_t, std::uint8_t, bool>(type,
                                                                                      address);
}

Value read_numbers(const StridedView& view) {
  return read_from_axis(view, 0, static_cast<const std::byte*>(view.first.address));
}

bool has_elements_of(const Parameter& array, const StridedView& view) {
  const Parameter& element = element_of(array);
  const std::size_t dimensions = array.shape.size();
  const ScalarType scalar = view.first.element_type;

  if (is_time(view.first.element_name)) {
    return view.first.element_name == element.type && view.dimensions == dimensions;
  }
  if (scalar == ScalarType::none) {
    // Bare C++ structs stand for vectors and records, and for the numbers that C++ lacks.
    const bool is_plain_number = element.kind == Parameter::Kind::scalar &&
                                 (element.size != 2 || !view.first.element_name.empty()) &&
                                 traits_of(element.scalar).number_class != ScalarClass::complex;
    return !is_plain_number && view.dimensions == dimensions &&
           view.first.element_size == element.size;
  }
  if (element.scalar == ScalarType::none) {
    // For libraries and files that have no structs, the last dimension may spell one out.
    return view.dimensions == dimensions + 1 &&
           view.shape[dimensions] * view.first.element_size == element.size &&
           (scalar == ScalarType::uint8 || scalar == only_scalar_in(element));
  }
  return scalar == element.scalar && view.dimensions == dimensions + element.shape.size() &&
         std::equal(element.shape.begin(), element.shape.end(), view.shape.begin() + dimensions);
}

std::string describe_value(const Value& value) {
  return std::visit(
      Overloaded{[](std::monostate) { return std::string("nothing"); },
                 [](const Argument& argument) {
                   return argument.kind() == Argument::Kind::pointer ? "a bare pointer"
                                                                     : describe_argument(argument);
                 },
                 [](const StridedView& view) { return describe_view(view); },
                 [](const Value::Bytes& bytes) {
                   return describe_argument(
                       Argument::bytes({.size = bytes.data.size(), .type = bytes.type}));
                 },
                 [](const Value::List& items) {
                   return formatted("a list of {}", counted(items.size(), "value"));
                 },
                 [](const Value::Fields& fields) { return counted(fields.size(), "named field"); }},
      value.content());
}

}  // namespace kp
