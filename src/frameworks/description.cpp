#include "frameworks/description.hpp"

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>

#include "core/members.hpp"
#include "core/parameter_types.hpp"
#include "frameworks/warp_layout.hpp"
#include "system/text.hpp"

namespace kp::frameworks {
namespace {

using Json = nlohmann::json;

constexpr int description_format = 1;
constexpr std::uint32_t max_type_bytes = 1 << 20;

constexpr std::pair<std::string_view, Parameter::Order> array_orders[] = {
    {"A", Parameter::Order::any},
    {"C", Parameter::Order::row_major},
    {"F", Parameter::Order::column_major}};

constexpr std::pair<std::string_view, WarpDescription::Tiles> tile_uses[] = {
    {"none", WarpDescription::Tiles::none},
    {"threads", WarpDescription::Tiles::threads},
    {"blocks", WarpDescription::Tiles::blocks}};

void require(bool condition, const char* otherwise) {
  if (!condition) {
    throw std::invalid_argument(otherwise);
  }
}

template <class Choice, std::size_t count>
Choice choose(const std::pair<std::string_view, Choice> (&table)[count], const std::string& name) {
  const auto* row = std::ranges::find(table, name, &std::pair<std::string_view, Choice>::first);
  require(row != std::end(table), "it has an unknown word");
  return row->second;
}

Parameter read_type(const Json& json, std::uint32_t array_bytes, int depth = 0);

/// A scalar, or with a shape a vector or matrix.
void read_numbers(const Json& json, Parameter& type) {
  type.kind = Parameter::Kind::scalar;
  type.scalar = find_scalar_type(json.at("scalar").get<std::string>()).value_or(ScalarType::none);
  json.at("shape").get_to(type.shape);
  require(type.shape.size() <= 2, "a matrix is too large");
  require(type.size != 0 && size_of(type.scalar) * element_count(type.shape) == type.size,
          "a number has the wrong size");

  if (!type.shape.empty()) {
    type.kind = Parameter::Kind::array;
    type.members = {number_of_type(type.scalar)};
    type.members.front().type = name_of(type.scalar);
  }
}

void read_fields(const Json& json, std::uint32_t array_bytes, int depth, Parameter& type) {
  for (const Json& field : json.at("fields")) {
    Parameter& member =
        type.members.emplace_back(read_type(field.at("type"), array_bytes, depth + 1));
    member.name = field.at("name");
    member.offset = field.at("offset");
  }
  type.empty = type.members.empty();
}

/// A pointer, or an array's descriptor. Warp's has `array_bytes`, which is 0 for Numba.
void read_reference(const Json& json, std::uint32_t array_bytes, int depth, Parameter& type) {
  Parameter element = read_type(json.at("element"), array_bytes, depth + 1);
  require(element.size != 0, "an element has no size");
  type.element_size = element.size;
  type.element_alignment = element.alignment;
  type.writable = json.at("writable");

  if (json.at("kind") == "pointer") {
    require(type.size == sizeof(void*), "a pointer has the wrong size");
    type.kind = Parameter::Kind::pointer;
    type.scalar = element.scalar;
    type.members.push_back(std::move(element));
    return;
  }

  const std::uint32_t dimensions = json.at("dimensions");
  const bool is_warp = array_bytes != 0;
  require(is_warp ? type.size == array_bytes && dimensions - 1 < warp_max_dimensions
                  : type.size == 8 * (5 + 2 * std::uint64_t{dimensions}),
          "an array has the wrong size");
  type.kind = Parameter::Kind::view;
  type.order = choose(array_orders, json.at("order"));
  type.shape.resize(dimensions);
  type.members.push_back(std::move(element));
}

/// Reads a type, and makes sure that writing a value of it stays within its size.
Parameter read_type(const Json& json, std::uint32_t array_bytes, int depth) {
  require(depth < deepest_type, "its types nest too deeply");
  Parameter type{.type = json.at("name"),
                 .kind = Parameter::Kind::aggregate,
                 .size = json.at("size"),
                 .alignment = json.at("alignment")};
  require(type.size <= max_type_bytes && std::has_single_bit(type.alignment),
          "a type has an impossible size or alignment");

  const std::string kind = json.at("kind");
  if (kind == "number") {
    read_numbers(json, type);
  } else if (kind == "record") {
    read_fields(json, array_bytes, depth, type);
  } else if (kind == "array" || kind == "pointer") {
    read_reference(json, array_bytes, depth, type);
  } else {
    require(kind == "opaque", "it has an unknown word");
  }
  require(holds_its_parts(type), "a field lies outside its struct");
  return type;
}

Parameter read_parameters(const Json& json, std::uint32_t array_bytes) {
  Parameter parameters = read_type(json.at("parameters"), array_bytes);
  require(has_members(parameters), "its parameters are no record");
  return parameters;
}

WarpEntry read_entry(const Json& json) {
  return {json.at("symbol"), json.value("rows_symbol", ""), json.value("sums_symbol", ""),
          json.at("shared_bytes")};
}

template <class Reader>
auto read_description(const KernelInfo& kernel, const char* attribute, Reader read) {
  try {
    const Json json = Json::parse(kernel.attributes.at(attribute));
    if (const int format = json.at("format"); format != description_format) {
      fail(ErrorKind::unsupported,
           "Kernel '{}' is described in format {}, and this kernelpack reads format {}. "
           "Upgrade kernelpack, or rebuild the pack with this one.",
           kernel.name, format, description_format);
    }
    return read(json);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail(ErrorKind::corrupt, "The description of kernel '{}' is damaged: {}. Rebuild the pack.",
         kernel.name, error.what());
  }
}

}  // namespace

WarpDescription describe_warp_kernel(const KernelInfo& kernel) {
  return read_description(kernel, warp_attribute, [&](const Json& json) {
    const std::string abi = json.at("abi");
    if (abi != "1.13" && abi != "1.14") {
      fail(ErrorKind::unsupported,
           "Kernel '{}' has Warp's ABI {}, and this kernelpack knows 1.13 and 1.14. "
           "Upgrade kernelpack, or rebuild the pack with this one.",
           kernel.name, abi);
    }
    using enum WarpDescription::Abi;
    WarpDescription description{.name = kernel.name,
                                .abi = abi == "1.13" ? before_1_14 : from_1_14,
                                .parameters = read_parameters(json, sizeof(WarpArray)),
                                .dimensions = json.at("dimensions"),
                                .block = json.at("block"),
                                .tiles = choose(tile_uses, json.at("tiles")),
                                .grid_stride = json.at("grid_stride"),
                                .native = json.at("native"),
                                .objects = json.at("objects"),
                                .sums = json.at("sums"),
                                .forward = read_entry(json.at("forward"))};
    if (json.contains("backward")) {
      description.backward = read_entry(json.at("backward"));
    }
    if (json.contains("indirect_backward")) {
      description.indirect_backward = read_entry(json.at("indirect_backward"));
    }
    description.cluster = json.value("cluster", 1);
    require(description.dimensions - 1 < warp_max_dimensions && description.block - 1 < 1024 &&
                description.cluster != 0,
            "its launch has an impossible shape");
    return description;
  });
}

NumbaDescription describe_numba_kernel(const KernelInfo& kernel) {
  return read_description(kernel, numba_attribute, [&](const Json& json) {
    return NumbaDescription{kernel.name, read_parameters(json, 0), json.value("cooperative", false),
                            json.value("overload", 0)};
  });
}

std::string declaration_as_written(const KernelInfo& kernel) {
  if (kernel.attributes.contains(numba_attribute)) {
    return declaration_of(kernel.name, describe_numba_kernel(kernel).parameters);
  }
  if (!kernel.attributes.contains(warp_attribute)) {
    return kernel.declaration();
  }
  const WarpDescription warp = describe_warp_kernel(kernel);
  const std::string objects = formatted(", with Warp's {}", enumerate(warp.objects));
  return declaration_of(kernel.name, warp.parameters) + (warp.objects.empty() ? "" : objects);
}

}  // namespace kp::frameworks
