#include <algorithm>
#include <iterator>

#include "core/members.hpp"
#include "frameworks/description.hpp"
#include "frameworks/lookup.hpp"
#include "frameworks/matching.hpp"
#include "frameworks/packed_values.hpp"
#include "kernelpack/numba.hpp"
#include "runtime/pack_state.hpp"
#include "system/text.hpp"

namespace kp {
namespace frameworks {
namespace {

/// The type that a number, a pointer or a word of an array's descriptor has in the kernel's PTX.
ScalarType passed_as(const Parameter& type) {
  if (type.kind != Parameter::Kind::scalar) {
    return ScalarType::uint64;
  }
  switch (type.scalar) {
    case ScalarType::boolean:
      return ScalarType::uint8;
    case ScalarType::float16:
    case ScalarType::bfloat16:
      return ScalarType::uint16;
    default:
      return type.scalar;
  }
}

/// Numba passes each number of a tuple or an array's descriptor as a parameter of its own.
void flatten(const Parameter& type, const std::byte* bytes, std::vector<Argument>& arguments) {
  if (has_members(type)) {
    for (const Parameter& member : type.members) {
      flatten(member, bytes + member.offset, arguments);
    }
    return;
  }

  const ScalarType scalar = passed_as(type);
  for (std::size_t offset = 0; offset + size_of(scalar) <= type.size; offset += size_of(scalar)) {
    arguments.push_back(Argument::bytes({bytes + offset, size_of(scalar), 0, scalar}));
  }
}

/// One signature of a kernel.
struct NumbaOverload {
  NumbaDescription description;
  Kernel kernel;

  std::string declaration() const {
    return declaration_of(description.name, description.parameters);
  }

  PackedValues encode(std::span<const Value> arguments) const {
    return {description.name, description.parameters, arguments, kernel.device(),
            PackedValues::ArrayLayout::numba};
  }

  void launch(LaunchConfig config, PackedValues encoded) const {
    std::vector<Argument> flat;
    flat.reserve(kernel.info().parameters.size());
    flatten(description.parameters, encoded.bytes(), flat);

    config.cooperative |= description.cooperative;
    kernel.launch_with(config, flat);
  }
};

/// As in Numba, a number of no stated type has 64 bits.
Value with_stated_types(const Value& value) {
  if (const auto* items = std::get_if<Value::List>(&value.content())) {
    Value::List stated;
    std::ranges::transform(*items, std::back_inserter(stated), with_stated_types);
    return Value::list(std::move(stated));
  }

  const auto* number = std::get_if<Argument>(&value.content());
  if (number == nullptr || number->number_type() != ScalarType::none) {
    return value;
  }
  if (number->kind() == Argument::Kind::real) {
    return number->as_real();
  }
  return number->kind() == Argument::Kind::integer ? Value(number->as_integer()) : value;
}

/// Those that would convert the fewest numbers come first, and among equals the first written.
std::vector<const NumbaOverload*> by_preference(std::span<const NumbaOverload> overloads,
                                                std::span<const Value> arguments) {
  // A pointer or a time has no cost that can be told, and may yet be taken.
  constexpr int unknown_cost = 1000;
  std::vector<Value> stated;
  std::ranges::transform(arguments, std::back_inserter(stated), with_stated_types);

  std::vector<std::pair<int, const NumbaOverload*>> ranked;
  for (const NumbaOverload& overload : overloads) {
    const std::vector<Parameter>& parameters = overload.description.parameters.members;
    int cost = 0;
    for (std::size_t i = 0; i < std::min(parameters.size(), stated.size()); ++i) {
      cost += conversions_needed(parameters[i], stated[i]).value_or(unknown_cost);
    }
    ranked.emplace_back(cost, &overload);
  }
  std::ranges::sort(ranked);

  std::vector<const NumbaOverload*> preferred;
  preferred.reserve(ranked.size());
  for (const auto& [cost, overload] : ranked) {
    preferred.push_back(overload);
  }
  return preferred;
}

/// Only encoding checks everything, such as an array's order and a time's unit.
std::pair<const NumbaOverload*, PackedValues> choose_overload(
    std::span<const NumbaOverload> overloads, std::span<const Value> arguments) {
  std::string refusals;
  for (const NumbaOverload* overload : by_preference(overloads, arguments)) {
    try {
      return {overload, overload->encode(arguments)};
    } catch (const Error& refusal) {
      refusals += formatted("\n  {}", refusal.what());
    }
  }
  fail(ErrorKind::invalid_argument, "No signature of {} takes these arguments:{}",
       overloads.front().description.name, refusals);
}

}  // namespace
}  // namespace frameworks

struct NumbaKernel::State {
  std::vector<frameworks::NumbaOverload> overloads;  ///< In the order in which they were written.

  static std::shared_ptr<const State> load(const Module& module, std::string_view name,
                                           Device device) {
    using namespace frameworks;
    if (!device.is_gpu()) {
      fail_numba_on_cpu(name);
    }
    const auto found = described_kernels(module, name, device, numba_attribute);
    if (found.empty()) {
      fail_not_described(module, name, device, "Numba");
    }

    State state;
    for (const KernelInfo* info : found) {
      state.overloads.push_back(
          {describe_numba_kernel(*info), module.kernel(info->lowered_name, device)});
    }
    std::ranges::sort(state.overloads, {},
                      [](const NumbaOverload& each) { return each.description.overload; });
    return std::make_shared<State>(std::move(state));
  }
};

NumbaKernel::NumbaKernel(const Pack& pack, std::string_view name, Device device) {
  const auto [module, local_name] = detail::PackState::of(pack).locate_kernel(name);
  state_ = State::load(module, local_name, device);
}

NumbaKernel::NumbaKernel(const Module& module, std::string_view name, Device device)
    : state_(State::load(module, name, device)) {}

Device NumbaKernel::device() const {
  return state_->overloads.front().kernel.device();
}

std::string NumbaKernel::declaration() const {
  return state_->overloads.front().declaration();
}

std::vector<std::string> NumbaKernel::declarations() const {
  std::vector<std::string> lines;
  std::ranges::transform(state_->overloads, std::back_inserter(lines),
                         &frameworks::NumbaOverload::declaration);
  return lines;
}

void NumbaKernel::launch_with(const LaunchConfig& config, std::span<const Value> arguments) const {
  const auto& overloads = state_->overloads;
  if (overloads.size() == 1) {
    overloads.front().launch(config, overloads.front().encode(arguments));
    return;
  }
  auto [overload, encoded] = frameworks::choose_overload(overloads, arguments);
  overload->launch(config, std::move(encoded));
}

Occupancy NumbaKernel::occupancy(const LaunchConfig& config) const {
  std::vector<Occupancy> answers;
  for (const auto& overload : state_->overloads) {
    answers.push_back(overload.kernel.occupancy(config));
  }
  return std::ranges::min(answers, {}, &Occupancy::active_blocks);
}

BlockSuggestion NumbaKernel::suggest_block(const BlockNeeds& needs) const {
  std::vector<BlockSuggestion> answers;
  for (const auto& overload : state_->overloads) {
    answers.push_back(overload.kernel.suggest_block(needs));
  }
  return std::ranges::min(answers, {}, &BlockSuggestion::block);
}

}  // namespace kp
