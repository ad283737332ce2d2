#include "frameworks/warp_forms.hpp"

#include <algorithm>

#include "core/members.hpp"
#include "system/bytes.hpp"

namespace kp::frameworks {
namespace {

bool has_dense_rows(const Parameter& parameters, const std::byte* bytes) {
  return std::ranges::all_of(parameters.members, [&](const Parameter& type) {
    if (type.kind != Parameter::Kind::view || type.shape.empty()) {
      return true;
    }
    const WarpArray array = array_at(bytes + type.offset);
    const std::size_t last = type.shape.size() - 1;
    return array.shape[last] <= 1 || std::cmp_equal(array.strides[last], type.element_size);
  });
}

/// The size of an array that has no gaps, and whose last index runs fastest.
std::optional<std::int64_t> row_major_size(const Parameter& type, const WarpArray& array) {
  std::int64_t size = type.element_size;
  for (std::size_t axis = type.shape.size(); axis-- > 0;) {
    if (array.shape[axis] > 1 && array.strides[axis] != size) {
      return std::nullopt;
    }
    size *= array.shape[axis];
  }
  return size;
}

struct AddressRange {
  std::intptr_t low = 0;
  std::intptr_t high = 0;  ///< One past the last byte.
};

AddressRange address_range(const Parameter& type, const WarpArray& array) {
  const auto first = reinterpret_cast<std::intptr_t>(array.data);
  AddressRange range{first, first + static_cast<std::intptr_t>(type.element_size)};
  for (std::size_t axis = 0; axis < type.shape.size(); ++axis) {
    const std::int64_t reach = (array.shape[axis] - std::int64_t{1}) * array.strides[axis];
    (reach < 0 ? range.low : range.high) += reach;
  }
  return range;
}

/// Whether a kernel might reach `memory` through the value at `bytes`.
bool may_reach(const Parameter& type, const std::byte* bytes, AddressRange memory) {
  if (type.kind == Parameter::Kind::view) {
    const AddressRange own = address_range(type, array_at(bytes));
    return own.low < memory.high && memory.low < own.high;
  }
  if (has_members(type)) {
    return std::ranges::any_of(type.members, [&](const Parameter& member) {
      return may_reach(member, bytes + member.offset, memory);
    });
  }
  // What is known only by its size may hold an array.
  return type.scalar == ScalarType::none && type.size >= sizeof(WarpArray);
}

/// The bytes of a block's private copies of the summed arrays, if it may have such copies.
std::optional<std::int64_t> private_sum_bytes(const WarpDescription& kernel,
                                              const std::byte* values) {
  constexpr std::int64_t cache_line = 64;
  const std::vector<Parameter>& parameters = kernel.parameters.members;

  std::int64_t total = 0;
  for (const Parameter& sum : parameters) {
    if (sum.kind != Parameter::Kind::view || std::ranges::count(kernel.sums, sum.name) == 0) {
      continue;
    }
    const WarpArray array = array_at(values + sum.offset);
    const auto size = row_major_size(sum, array);
    const auto is_alias = [&](const Parameter& other) {
      return &other != &sum && may_reach(other, values + other.offset, address_range(sum, array));
    };
    if (array.data == nullptr || !size || std::ranges::any_of(parameters, is_alias)) {
      return std::nullopt;
    }
    total += round_up(*size, cache_line);
  }
  return total;
}

struct Form {
  std::string_view symbol;
  LaunchConfig config;
};

Form choose_form(const WarpDescription& kernel, const WarpEntry& entry, const WarpBounds& bounds,
                 WarpArguments arguments) {
  const bool has_rows =
      !entry.rows_symbol.empty() && has_dense_rows(kernel.parameters, arguments.values) &&
      (arguments.adjoints == nullptr || has_dense_rows(kernel.parameters, arguments.adjoints));
  const auto by_rows = has_rows ? bounds.by_rows() : std::nullopt;
  if (!by_rows) {
    Form plain{entry.symbol, bounds.by_threads()};
    plain.config.shared_bytes = entry.shared_bytes;
    return plain;
  }

  if (!entry.sums_symbol.empty()) {
    const auto bytes = private_sum_bytes(kernel, arguments.values);
    if (const auto by_sums = bytes ? bounds.by_sums(*bytes) : std::nullopt) {
      return {entry.sums_symbol, *by_sums};
    }
  }
  return {entry.rows_symbol, *by_rows};
}

/// Warp wraps its 16-bit floats in structs, and passes other scalars as they are.
Argument argument_at(const std::byte* bytes, std::size_t size, const Parameter& parameter) {
  const ScalarType scalar =
      parameter.kind == Parameter::Kind::scalar ? parameter.scalar : ScalarType::none;
  return Argument::bytes({bytes, size, 0, scalar});
}

void append_described(const Parameter& parameters, const std::byte* bytes,
                      std::vector<Argument>& arguments) {
  for (const Parameter& parameter : parameters.members) {
    arguments.push_back(argument_at(bytes + parameter.offset, parameter.size, parameter));
  }
}

/// An indirect array's adjoint is a plain array, which moves the adjoints that follow it.
void append_indirect_adjoints(const Parameter& described, const KernelInfo& built,
                              const std::byte* bytes, std::vector<Argument>& arguments) {
  std::size_t offset = 0;
  for (const Parameter& parameter : described.members) {
    const std::size_t size = built.parameters.at(arguments.size()).size;
    offset = round_up(offset, parameter.alignment);
    arguments.push_back(argument_at(bytes + offset, size, parameter));
    offset += size;
  }
}

}  // namespace

void launch_quickest_form(const Module& module, Device device, const WarpDescription& kernel,
                          const WarpEntry& entry, const WarpBounds& bounds, WarpArguments arguments,
                          const std::optional<Stream>& stream) {
  // A few threads, each perhaps with a long loop, are quicker as scalar code than as lanes.
  constexpr std::int64_t few_threads = 4;
  const bool is_scalar = !device.is_gpu() && kernel.tiles == WarpDescription::Tiles::none &&
                         bounds.thread_count() < few_threads;
  Form form = is_scalar ? Form{entry.symbol, {bounds.thread_count(), 1, entry.shared_bytes}}
                        : choose_form(kernel, entry, bounds, arguments);
  form.config.stream = stream;
  const Kernel chosen = module.kernel(form.symbol, device);

  std::vector<Argument> list;
  list.reserve(1 + 2 * kernel.parameters.members.size());
  list.push_back(Argument::bytes(bounds.bytes()));
  append_described(kernel.parameters, arguments.values, list);
  if (arguments.adjoints != nullptr && kernel.indirect_backward) {
    append_indirect_adjoints(kernel.parameters, chosen.info(), arguments.adjoints, list);
  } else if (arguments.adjoints != nullptr) {
    append_described(kernel.parameters, arguments.adjoints, list);
  }
  chosen.launch_with(form.config, list);
}

}  // namespace kp::frameworks
