#pragma once

// The usual launch, whose arguments are numbers, pointers and structs that fit their parameters.
//
// Making an `Argument` of each would be work that a C++ caller is spared. So what each parameter
// takes is worked out when the kernel is loaded, and a launch only compares. This refuses nothing:
// whatever it does not know to be right goes by way of arguments.hpp, and is converted or explained
// there.

#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "c_api/arguments.hpp"
#include "c_api/handles.hpp"

namespace kp::c_api {

class DirectArguments {
 public:
  static constexpr std::size_t most = 32;

  /// What one launch fills in.
  struct Values {
    std::array<void*, most> addresses;  ///< As for `cuLaunchKernel`.
    /// For what has to be made or copied. Kernels take their arguments at any alignment.
    std::array<std::byte, 1024> room;
  };

  /// It takes nothing.
  DirectArguments() = default;

  /// `needs_extents` if the kernel checks its accesses, and so must be told the size of `memory`.
  DirectArguments(const std::vector<Parameter>& parameters, Device device, bool needs_extents);

  /// Whether all the arguments were taken.
  [[gnu::always_inline]] bool take(const kp_argument* arguments, std::uint64_t count,
                                   Values& values) const {
    if (count != rules_.size() || arguments == nullptr || count == 0) {
      return false;
    }

    const Rule* rules = rules_.data();
    for (std::size_t i = 0; i < count; ++i) {
      const kp_argument& argument = arguments[i];
      if (argument.struct_size != sizeof argument || argument.name != nullptr) {
        return false;
      }
      const void* value = take_one(argument, rules[i], values.room.data());
      if (value == nullptr) {
        return false;
      }
      values.addresses[i] = const_cast<void*>(value);
    }
    return true;
  }

 private:
  /// A set of kp_scalar_types, which are few enough to be its bits.
  using Types = std::uint32_t;

  /// What one parameter takes. The types are those that an argument may state, none among them.
  struct Rule {
    Types integer_types = 0;
    Types float_types = 0;
    Types double_types = 0;
    Types element_types = 0;
    std::uint32_t pointer_flags = 0;
    std::int64_t least_integer = 0;
    std::uint64_t greatest_integer = 0;
    std::uintptr_t misaligned_bits = 0;
    std::uint64_t struct_elements = 0;  ///< A `size` that elements of no type may have.
    std::optional<Device> memory_device;
    bool takes_bytes = false;

    std::size_t offset = 0;  ///< Of its bytes in `Values::room`.
    std::size_t size = 0;
    std::string name;         ///< Of a member.
    std::vector<Rule> parts;  ///< A struct's members, or an array's elements.
  };

  /// `memory_device` is absent if `memory` is not to be taken.
  static Rule rule_for(const Parameter& type, std::size_t offset,
                       std::optional<Device> memory_device);
  static void learn_numbers_and_pointers(const Parameter& type, Rule& rule);

  static bool has_type(Types types, const kp_argument& argument) {
    return argument.scalar_type <= KP_SCALAR_COMPLEX128 && (types >> argument.scalar_type & 1) != 0;
  }

  static bool points_rightly(const kp_argument& argument, const Rule& rule, const void* address) {
    return has_type(rule.element_types, argument) && argument.flags <= rule.pointer_flags &&
           (reinterpret_cast<std::uintptr_t>(address) & rule.misaligned_bits) == 0 &&
           (argument.size == 0 ||
            (argument.size == rule.struct_elements && argument.scalar_type == KP_SCALAR_NONE));
  }

  /// Where the parameter's bytes are, or null. Both processors are little-endian, so those of a
  /// narrow integer begin where a wide one does.
  [[gnu::always_inline]] static const void* take_one(const kp_argument& argument, const Rule& rule,
                                                     std::byte* room) {
    switch (argument.kind) {
      case KP_ARGUMENT_INTEGER:
        return takes_integer(argument, rule) ? &argument.integer : nullptr;
      case KP_ARGUMENT_UNSIGNED:
        return takes_unsigned(argument, rule) ? &argument.unsigned_integer : nullptr;
      case KP_ARGUMENT_REAL:
        return take_real(argument, rule, room);
      case KP_ARGUMENT_MEMORY:
        return take_memory(argument, rule, room);
      case KP_ARGUMENT_POINTER:
        return takes_pointer(argument, rule) ? &argument.address : nullptr;
      case KP_ARGUMENT_BYTES:
        return take_bytes(argument, rule, room);
      case KP_ARGUMENT_LIST:
      case KP_ARGUMENT_MEMBERS:
        return take_parts(argument, rule, room);
      default:
        return nullptr;
    }
  }

  static bool takes_integer(const kp_argument& argument, const Rule& rule) {
    const std::int64_t value = argument.integer;
    const bool fits = value < 0 ? value >= rule.least_integer
                                : static_cast<std::uint64_t>(value) <= rule.greatest_integer;
    return fits && has_type(rule.integer_types, argument) && is_tidy<KP_ARGUMENT_INTEGER>(argument);
  }

  static bool takes_unsigned(const kp_argument& argument, const Rule& rule) {
    return argument.unsigned_integer <= rule.greatest_integer &&
           has_type(rule.integer_types, argument) && is_tidy<KP_ARGUMENT_UNSIGNED>(argument);
  }

  static bool takes_pointer(const kp_argument& argument, const Rule& rule) {
    return points_rightly(argument, rule, argument.address) &&
           is_tidy<KP_ARGUMENT_POINTER>(argument);
  }

  static const void* take_real(const kp_argument& argument, const Rule& rule, std::byte* room) {
    if (!is_tidy<KP_ARGUMENT_REAL>(argument)) {
      return nullptr;
    }
    if (!has_type(rule.float_types, argument)) {
      return has_type(rule.double_types, argument) ? &argument.real : nullptr;
    }

    const auto rounded = static_cast<float>(argument.real);
    const bool overflows = std::isinf(rounded) && !std::isinf(argument.real);
    return overflows ? nullptr : std::memcpy(room + rule.offset, &rounded, sizeof rounded);
  }

  [[gnu::always_inline]] static const void* take_memory(const kp_argument& argument,
                                                        const Rule& rule, std::byte* room) {
    if (!is_handle(argument.memory) || !is_tidy<KP_ARGUMENT_MEMORY>(argument)) {
      return nullptr;
    }

    const Memory& memory = argument.memory->memory;
    const void* address = memory.data();
    if (memory.device() != rule.memory_device || !points_rightly(argument, rule, address)) {
      return nullptr;
    }
    return std::memcpy(room + rule.offset, static_cast<const void*>(&address), sizeof address);
  }

  /// A struct is copied, since a kernel on the CPU may be given a pointer to it too.
  static const void* take_bytes(const kp_argument& argument, const Rule& rule, std::byte* room) {
    if (!rule.takes_bytes || argument.size != rule.size || argument.address == nullptr ||
        argument.scalar_type != KP_SCALAR_NONE || !is_tidy<KP_ARGUMENT_BYTES>(argument)) {
      return nullptr;
    }
    return std::memcpy(room + rule.offset, argument.address, argument.size);
  }

  static const void* take_parts(const kp_argument& argument, const Rule& rule, std::byte* room);

  std::vector<Rule> rules_;
};

}  // namespace kp::c_api
