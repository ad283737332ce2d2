#include "c_api/direct_arguments.hpp"

#include <algorithm>

#include "core/members.hpp"
#include "core/parameter_types.hpp"
#include "core/scalar_table.hpp"
#include "runtime/conversion.hpp"
#include "system/bytes.hpp"

namespace kp::c_api {
namespace {

std::uint32_t bit_of(ScalarType type) {
  return 1U << static_cast<unsigned>(type);
}

/// What a list gives one by one, with their offsets. Empty for a type that has more to it than
/// that.
std::vector<Parameter> parts_of(const Parameter& type) {
  if (is_vector(type)) {
    const std::size_t count = type.size / size_of(type.scalar);
    return count <= 4 ? vector_components(type.scalar, count) : std::vector<Parameter>();
  }
  if (type.kind != Parameter::Kind::array || type.shape.size() != 1) {
    return has_members(type) ? type.members : std::vector<Parameter>();
  }

  std::vector<Parameter> elements(type.shape.front(), element_of(type));
  for (std::size_t i = 0; i < elements.size(); ++i) {
    elements[i].name.clear();
    elements[i].offset = i * elements[i].size;
  }
  return elements;
}

}  // namespace

DirectArguments::DirectArguments(const std::vector<Parameter>& parameters, Device device,
                                 bool needs_extents) {
  const auto memory_device = needs_extents ? std::nullopt : std::optional(device);
  std::size_t offset = 0;
  for (const Parameter& parameter : parameters) {
    if (rules_.size() == most || offset + parameter.size > sizeof(Values::room)) {
      rules_.clear();
      return;
    }
    rules_.push_back(rule_for(parameter, offset, memory_device));
    offset += round_up(parameter.size, sizeof(std::uint64_t));
  }
}

DirectArguments::Rule DirectArguments::rule_for(const Parameter& type, std::size_t offset,
                                                std::optional<Device> memory_device) {
  Rule rule{.memory_device = memory_device,
            .takes_bytes = type.kind == Parameter::Kind::aggregate,
            .offset = offset,
            .size = type.size,
            .name = type.name};
  learn_numbers_and_pointers(type, rule);

  for (const Parameter& part : parts_of(type)) {
    rule.parts.push_back(rule_for(part, offset + part.offset, memory_device));
  }
  return rule;
}

/// It offers arguments to `convert_argument`, so that the rules cannot come to differ from that.
void DirectArguments::learn_numbers_and_pointers(const Parameter& type, Rule& rule) {
  const auto takes = [&](const Argument& argument) {
    std::byte slot[sizeof(std::uint64_t)];
    return type.size <= sizeof slot &&
           convert_argument(argument, type, Device::cpu(), slot) == Misfit::none;
  };

  // A float takes integers too, but not as the bytes that they are.
  const bool is_scalar = type.kind == Parameter::Kind::scalar;
  const Types own_or_none = bit_of(ScalarType::none) | (is_scalar ? bit_of(type.scalar) : 0);
  if (takes(Argument::real(0))) {
    rule.float_types = type.scalar == ScalarType::float32 ? own_or_none : 0;
    rule.double_types = type.scalar == ScalarType::float64 ? own_or_none : 0;
  } else if (takes(Argument::integer(0))) {
    rule.integer_types = own_or_none;
    for (const int bits : {1, 7, 8, 15, 16, 31, 32, 63, 64}) {
      const std::uint64_t ones = ~std::uint64_t{0} >> (64 - bits);
      if (takes(Argument::unsigned_integer(ones))) {
        rule.greatest_integer = ones;
      }
      if (const auto negative = static_cast<std::int64_t>(~(ones >> 1));
          takes(Argument::integer(negative))) {
        rule.least_integer = negative;
      }
    }
  }

  if (!takes(Argument::pointer({}))) {
    return;
  }
  for (const ScalarTraits& traits : scalar_table()) {
    if (takes(Argument::pointer({.element_type = traits.type, .element_size = traits.size}))) {
      rule.element_types |= bit_of(traits.type);
    }
  }
  if (takes(Argument::pointer({.element_size = type.element_size}))) {
    rule.struct_elements = type.element_size;
  }
  if (takes(Argument::pointer({.read_only = true}))) {
    rule.pointer_flags = KP_ARGUMENT_READ_ONLY;
  }
  rule.misaligned_bits = std::max(type.element_alignment, 1U) - 1;
}

/// Members that are named in another order than the struct's are left to arguments.hpp.
const void* DirectArguments::take_parts(const kp_argument& argument, const Rule& rule,
                                        std::byte* room) {
  if (rule.parts.empty() || argument.count != rule.parts.size() || argument.items == nullptr ||
      !is_tidy<KP_ARGUMENT_LIST>(argument)) {
    return nullptr;
  }

  const auto is_named_rightly = [&](const char* name, const Rule& part) {
    if (argument.kind == KP_ARGUMENT_LIST) {
      return name == nullptr;
    }
    return name != nullptr && !part.name.empty() && part.name == name;
  };

  std::memset(room + rule.offset, 0, rule.size);
  for (std::size_t i = 0; i < rule.parts.size(); ++i) {
    const kp_argument& item = argument.items[i];
    const Rule& part = rule.parts[i];
    if (item.struct_size != sizeof item || !is_named_rightly(item.name, part)) {
      return nullptr;
    }

    const void* value = take_one(item, part, room);
    if (value == nullptr) {
      return nullptr;
    }
    std::memmove(room + part.offset, value, part.size);
  }
  return room + rule.offset;
}

}  // namespace kp::c_api
