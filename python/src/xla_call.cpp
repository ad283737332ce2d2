#include "xla_call.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/members.hpp"
#include "kernelpack/memory.hpp"
#include "system/text.hpp"

namespace kp::python {
namespace {

/// As `_Token` in _foreign_call.py.
enum class XlaToken : std::int64_t {
  none,
  integer,
  unsigned_integer,
  real,
  operand,
  result,
  numbers,
  list,
  tensor_map
};

struct XlaElement {
  int code;
  ScalarType type;
  std::string_view name;  ///< Of an 8-bit float, which has no `ScalarType`.
};

constexpr XlaElement xla_elements[] = {
    {1, ScalarType::boolean},
    {2, ScalarType::int8},
    {3, ScalarType::int16},
    {4, ScalarType::int32},
    {5, ScalarType::int64},
    {6, ScalarType::uint8},
    {7, ScalarType::uint16},
    {8, ScalarType::uint32},
    {9, ScalarType::uint64},
    {10, ScalarType::float16},
    {11, ScalarType::float32},
    {12, ScalarType::float64},
    {15, ScalarType::complex64},
    {16, ScalarType::bfloat16},
    {18, ScalarType::complex128},
    {19, ScalarType::none, "float8_e5m2"},
    {20, ScalarType::none, "float8_e4m3fn"},
    {23, ScalarType::none, "float8_e4m3b11fnuz"},
    {24, ScalarType::none, "float8_e5m2fnuz"},
    {25, ScalarType::none, "float8_e4m3fnuz"},
    {28, ScalarType::none, "float8_e4m3"},
    {29, ScalarType::none, "float8_e3m4"},
    {33, ScalarType::none, "float8_e8m0fnu"},
};

/// A program may have been exported by anyone, so its attributes are not taken on trust.
[[noreturn]] void fail_malformed_call() {
  fail(ErrorKind::corrupt, "XLA's call of a kernel is not one that kernelpack.jax made.");
}

}  // namespace

const void* XlaCall::attribute(std::string_view name, xla::AttributeKind kind) const {
  const xla::Attributes& attributes = frame_.attributes;
  for (std::int64_t i = 0; i < attributes.count; ++i) {
    if (attributes.names[i]->view() != name) {
      continue;
    }
    if (attributes.kinds[i] != kind) {
      fail_malformed_call();
    }
    return attributes.values[i];
  }
  return nullptr;
}

std::string_view XlaCall::kernel_name() const {
  const auto* name = static_cast<const xla::Text*>(attribute("kernel", xla::AttributeKind::text));
  if (name == nullptr) {
    fail_malformed_call();
  }
  return name->view();
}

auto XlaCall::integers(std::string_view name) const -> Integers {
  const auto* numbers =
      static_cast<const xla::Numbers*>(attribute(name, xla::AttributeKind::numbers));
  if (numbers == nullptr) {
    return {};
  }
  if (numbers->element_type != xla::Numbers::int64) {
    fail_malformed_call();
  }
  return {static_cast<const std::int64_t*>(numbers->data), numbers->count};
}

std::optional<std::int64_t> XlaCall::integer(std::string_view name) const {
  const Integers values = integers(name);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

std::optional<int> XlaCall::small_integer(std::string_view name) const {
  const auto value = integer(name);
  if (value && !std::in_range<int>(*value)) {
    fail(ErrorKind::invalid_argument, "The {} of {} is out of range.", name, *value);
  }
  return value;
}

Dim3 XlaCall::extents(std::string_view name) const {
  const Integers values = integers(name);
  if (values.empty() || values.size() > 3) {
    fail(ErrorKind::invalid_argument, "The {} has 1 to 3 extents, not {}.", name, values.size());
  }
  const auto extent = [&](std::size_t axis) { return axis < values.size() ? values[axis] : 1; };
  return {extent(0), extent(1), extent(2)};
}

LaunchConfig XlaCall::launch_config() const {
  LaunchConfig config{.grid = extents("grid"), .block = extents("block"), .stream = stream_};
  config.shared_bytes = integer("shared_bytes").value_or(0);
  config.cooperative = integer("cooperative").value_or(0) != 0;
  config.programmatic = integer("programmatic").value_or(0) != 0;
  config.shared_carveout = small_integer("shared_carveout");
  if (!integers("cluster").empty()) {
    config.cluster = extents("cluster");
  }
  return config;
}

WarpLaunch XlaCall::warp_launch() const {
  WarpLaunch config{.stream = stream_};
  const Integers dim = integers("dim");
  config.dim.extents.assign(dim.begin(), dim.end());
  if (const auto tiled = integer("tiled")) {
    config.tiled = *tiled != 0;
  }
  return config;
}

std::vector<Value> XlaCall::arguments() {
  Integers tokens = integers("arguments");
  const Value all = read_value(tokens, 0);
  const auto* list = std::get_if<Value::List>(&all.content());
  if (list == nullptr || !tokens.empty()) {
    fail_malformed_call();
  }
  return *list;
}

Value XlaCall::read_value(Integers& tokens, int depth) {
  if (tokens.size() < 2 || depth > deepest_type + 1) {
    fail_malformed_call();
  }
  const auto token = static_cast<XlaToken>(tokens[0]);
  const std::int64_t number = tokens[1];
  tokens = tokens.subspan(2);

  switch (token) {
    case XlaToken::none:
      return {};
    case XlaToken::integer:
      return Argument::integer(number);
    case XlaToken::unsigned_integer:
      return Argument::unsigned_integer(static_cast<std::uint64_t>(number));
    case XlaToken::real:
      return Argument::real(std::bit_cast<double>(number));
    case XlaToken::operand:
      return view_of(frame_.operands, number);
    case XlaToken::result:
      return view_of(frame_.results, number);
    case XlaToken::numbers:
      return on_host(view_of(frame_.operands, number));
    case XlaToken::list: {
      Value::List items;
      for (std::int64_t i = 0; i < number; ++i) {
        items.push_back(read_value(tokens, depth + 1));
      }
      return Value::list(std::move(items));
    }
    case XlaToken::tensor_map:
      return map_of(read_value(tokens, depth + 1), number);
  }
  fail_malformed_call();
}

StridedView XlaCall::view_of(const xla::Buffers& buffers, std::int64_t index) const {
  if (index < 0 || index >= buffers.count) {
    fail_malformed_call();
  }
  const xla::Buffer& buffer = *buffers.items[index];
  const auto* element = std::ranges::find(xla_elements, buffer.element_type, &XlaElement::code);
  if (element == std::end(xla_elements)) {
    fail(ErrorKind::unsupported,
         "An array has XLA's element type {}, which no kernel takes. Use jax.lax."
         "bitcast_convert_type to pass its bytes.",
         buffer.element_type);
  }

  const Argument::Pointer first{
      .address = buffer.data,
      .element_type = element->type,
      .element_size = element->type == ScalarType::none ? 1 : size_of(element->type),
      .device = stream_.device(),
      .element_name = element->name};
  return StridedView::make(first, {buffer.shape, static_cast<std::size_t>(buffer.rank)});
}

TensorMap& XlaCall::map_of(const Value& array, std::int64_t leaf) {
  const auto* view = std::get_if<StridedView>(&array.content());
  if (view == nullptr) {
    fail(ErrorKind::invalid_argument, "A tensor map is made of an array, and not of None.");
  }
  const auto list = [&](std::string_view keyword) {
    const Integers values = integers(formatted("map{}_{}", leaf, keyword));
    return std::vector(values.begin(), values.end());
  };
  const auto number = [&](std::string_view keyword) {
    return small_integer(formatted("map{}_{}", leaf, keyword)).value_or(0);
  };

  const TensorMapOptions options{.swizzle = number("swizzle"),
                                 .l2_promotion = number("l2_promotion"),
                                 .element_strides = list("element_strides"),
                                 .nan_fill = number("nan_fill") != 0,
                                 .tf32 = number("tf32") != 0,
                                 .read_only = number("read_only") != 0};
  return tensor_maps_.emplace_front(*view, list("box"), options);
}

/// A kernel's numbers are part of its launch, so the host has to wait for those that XLA computes.
StridedView XlaCall::on_host(StridedView view) {
  if (!stream_.device().is_gpu()) {
    return view;
  }
  const std::size_t size = view.element_count() * view.first.element_size;
  std::vector<std::byte>& copy = host_copies_.emplace_front(size);
  Memory::borrow(stream_.device(), const_cast<void*>(view.first.address), size).read(copy, stream_);
  stream_.synchronize();

  view.first.address = copy.data();
  view.first.device = Device::cpu();
  return view;
}

}  // namespace kp::python
