// The rules are learnt by offering arguments to `convert_argument`, so that they cannot come to
// differ from it.

#include "c_api/direct_arguments.hpp"

#include "core/scalar_table.hpp"
#include "runtime/conversion.hpp"
#include "system/bytes.hpp"

namespace kp::c_api {
namespace {

std::uint32_t bit_of(ScalarType type) {
  return 1U << static_cast<unsigned>(type);
}

}  // namespace

DirectArguments::DirectArguments(const std::vector<Parameter>& parameters, Device device,
                                 bool needs_extents) {
  std::size_t end = 0;
  for (const Parameter& parameter : parameters) {
    rules_.push_back(rule_for(parameter, device, needs_extents));
    rules_.back().offset = end;
    end += round_up(std::size_t{parameter.size}, sizeof(std::uint64_t));
  }

  if (rules_.size() > most || end > sizeof(Values::room)) {
    rules_.clear();
  }
}

DirectArguments::Rule DirectArguments::rule_for(const Parameter& parameter, Device device,
                                                bool needs_extents) {
  Rule rule;
  if (parameter.kind == Parameter::Kind::aggregate) {
    rule.struct_size = parameter.size;
    return rule;
  }

  const auto takes = [&](const Argument& argument) {
    std::byte slot[sizeof(std::uint64_t)];
    return parameter.size <= sizeof slot &&
           convert_argument(argument, parameter, device, slot) == Misfit::none;
  };

  // Numbers. A float takes integers too, but not as the bytes that they are.
  const Types own_or_none = bit_of(parameter.scalar) | bit_of(ScalarType::none);
  if (takes(Argument::real(0))) {
    rule.float_types = parameter.scalar == ScalarType::float32 ? own_or_none : 0;
    rule.double_types = parameter.scalar == ScalarType::float64 ? own_or_none : 0;
  } else if (takes(Argument::integer(0))) {
    rule.integer_types =
        parameter.kind == Parameter::Kind::scalar ? own_or_none : bit_of(ScalarType::none);
    for (int bits = 1; bits <= 64; ++bits) {
      const std::uint64_t ones = ~std::uint64_t{0} >> (64 - bits);
      const auto negative = static_cast<std::int64_t>(~(ones >> 1));
      rule.greatest_integer =
          takes(Argument::unsigned_integer(ones)) ? ones : rule.greatest_integer;
      rule.least_integer = takes(Argument::integer(negative)) ? negative : rule.least_integer;
    }
  }

  // Pointers.
  for (const ScalarTraits& traits : scalar_table()) {
    if (takes(Argument::pointer({.element_type = traits.type, .element_size = traits.size}))) {
      rule.element_types |= bit_of(traits.type);
    }
  }
  if (takes(Argument::pointer({.element_size = parameter.element_size}))) {
    rule.struct_elements = parameter.element_size;
  }
  if (takes(Argument::pointer({.read_only = true}))) {
    rule.pointer_flags = KP_ARGUMENT_READ_ONLY;
  }
  rule.misaligned_bits = std::max(parameter.element_alignment, 1U) - 1;
  if (!needs_extents) {
    rule.memory_device = device;
  }
  return rule;
}

}  // namespace kp::c_api
