#include "frameworks/packed_values.hpp"

#include <cstring>
#include <functional>
#include <numeric>

#include "core/members.hpp"
#include "frameworks/warp_layout.hpp"
#include "runtime/encoder.hpp"
#include "system/text.hpp"

namespace kp::frameworks {
namespace {

bool fits_32_bits(std::int64_t value) {
  return value == static_cast<std::int32_t>(value);
}

const char* write_warp_array(const Parameter& type, const StridedView* view, std::byte* out) {
  if (view == nullptr) {
    return nullptr;  // Zeros are Warp's absent array.
  }
  WarpArray array{.data = view->first.address,
                  .dimensions = static_cast<std::uint16_t>(type.shape.size())};
  for (std::size_t axis = 0; axis < type.shape.size(); ++axis) {
    const std::int64_t stride = view->shape[axis] > 1 ? view->strides[axis] : type.element_size;
    if (!fits_32_bits(view->shape[axis]) || !fits_32_bits(stride)) {
      return "but an extent or stride of the array is past Warp's limit of 2^31 - 1";
    }
    array.shape[axis] = static_cast<std::int32_t>(view->shape[axis]);
    array.strides[axis] = static_cast<std::int32_t>(stride);
  }
  std::memcpy(out, &array, sizeof array);
  return nullptr;
}

/// Two owners that kernels never read, the count, the element size, the data, shape and strides.
const char* write_numba_array(const Parameter& type, const StridedView* view, std::byte* out) {
  if (view == nullptr) {
    return "but got nothing";
  }
  const auto extents = std::span(view->shape).first(type.shape.size());
  const std::int64_t count =
      std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
  const std::int64_t head[] = {0, 0, count, type.element_size,
                               reinterpret_cast<std::intptr_t>(view->first.address)};
  std::memcpy(out, head, sizeof head);
  std::memcpy(out + sizeof head, view->shape.data(), extents.size_bytes());
  std::memcpy(out + sizeof head + extents.size_bytes(), view->strides.data(), extents.size_bytes());
  return nullptr;
}

void link_gradients_in(const Parameter& type, const std::string& path, const std::string& kernel,
                       std::byte* value, const std::byte* adjoint) {
  if (!has_members(type)) {
    return;
  }
  for (const Parameter& member : type.members) {
    const std::string name = formatted("{}.{}", path, member.name);
    if (member.kind != Parameter::Kind::view) {
      link_gradients_in(member, name, kernel, value + member.offset, adjoint + member.offset);
      continue;
    }

    WarpArray array = array_at(value + member.offset);
    const WarpArray gradient = array_at(adjoint + member.offset);
    if (gradient.data != nullptr &&
        (gradient.shape != array.shape || gradient.strides != array.strides)) {
      fail(ErrorKind::invalid_argument,
           "The adjoint '{}' of {} must have its array's shape and strides, as it is in a struct.",
           name, kernel);
    }
    array.gradient = gradient.data;
    std::memcpy(value + member.offset, &array, sizeof array);
  }
}

}  // namespace

PackedValues::PackedValues(const std::string& kernel, const Parameter& parameters,
                           std::span<const Value> values, Device device, ArrayLayout layout,
                           Role role)
    : bytes_(parameters.size) {
  const bool is_adjoint = role == Role::adjoint;
  if (values.size() != parameters.members.size()) {
    fail(ErrorKind::invalid_argument, "{} takes {}, but got {}.",
         declaration_of(kernel, parameters),
         counted(parameters.members.size(), is_adjoint ? "adjoint" : "argument"), values.size());
  }

  std::size_t position = 0;
  const auto subject = [&](const std::string& path) {
    return formatted("{} '{}{}' of {}", is_adjoint ? "The adjoint" : "Argument",
                     parameters.members[position].name, path, kernel);
  };
  const Encoding encoding{
      .device = device,
      .subject = std::cref(subject),
      .write_view = layout == ArrayLayout::warp ? write_warp_array : write_numba_array,
      .is_adjoint = is_adjoint};
  for (; position < values.size(); ++position) {
    const Parameter& parameter = parameters.members[position];
    encode(encoding, parameter, values[position], bytes_.data() + parameter.offset);
  }
}

void link_member_gradients(const std::string& kernel, const Parameter& parameters,
                           PackedValues& values, PackedValues& adjoints) {
  for (const Parameter& parameter : parameters.members) {
    link_gradients_in(parameter, parameter.name, kernel, values.bytes() + parameter.offset,
                      adjoints.bytes() + parameter.offset);
  }
}

}  // namespace kp::frameworks
