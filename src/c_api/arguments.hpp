#pragma once

// From kp_argument to the runtime's own arguments, which it then checks against a signature.

#include <bit>
#include <span>
#include <type_traits>
#include <vector>

#include "kernelpack/kernelpack.h"
#include "kernelpack/value.hpp"

namespace kp::c_api {

/// The fields of a kp_argument that depend on its kind, as bits.
namespace field {
enum : unsigned {
  scalar_type = 1 << 0,
  flags = 1 << 1,
  integer = 1 << 2,
  unsigned_integer = 1 << 3,
  real = 1 << 4,
  memory = 1 << 5,
  address = 1 << 6,
  size = 1 << 7,
  count = 1 << 8,
  shape = 1 << 9,
  strides = 1 << 10,
  items = 1 << 11,
  name = 1 << 12,
  of_elements = scalar_type | size | flags,
  of_layout = count | shape | strides,
};
}  // namespace field

/// Whether every field is zero but for those in `fields`. Where that is a constant, this comes to
/// one instruction for each of the others.
[[gnu::always_inline]] inline bool sets_only(const kp_argument& argument, unsigned fields) {
  const auto stray = [fields](unsigned bit, auto value) -> std::uint64_t {
    if constexpr (!std::is_same_v<decltype(value), std::uint32_t>) {
      return (fields & bit) != 0 ? 0 : std::bit_cast<std::uint64_t>(value);
    } else {
      return (fields & bit) != 0 ? 0 : value;
    }
  };
  return (stray(field::scalar_type, argument.scalar_type) | stray(field::flags, argument.flags) |
          stray(field::integer, argument.integer) |
          stray(field::unsigned_integer, argument.unsigned_integer) |
          stray(field::real, argument.real) | stray(field::memory, argument.memory) |
          stray(field::address, argument.address) | stray(field::size, argument.size) |
          stray(field::count, argument.count) | stray(field::shape, argument.shape) |
          stray(field::strides, argument.strides) | stray(field::items, argument.items) |
          stray(field::name, argument.name)) == 0;
}

/// The fields that each kind reads, by its number.
inline constexpr unsigned fields_of_kind[] = {
    0,
    0,                                                                       // NULL
    field::integer | field::scalar_type,                                     // INTEGER
    field::unsigned_integer | field::scalar_type,                            // UNSIGNED
    field::real | field::scalar_type,                                        // REAL
    field::memory | field::of_elements,                                      // MEMORY
    field::address | field::of_elements,                                     // POINTER
    field::memory | field::address | field::of_elements | field::of_layout,  // VIEW
    field::address | field::size | field::scalar_type,                       // BYTES
    field::items | field::count,                                             // LIST
    field::items | field::count};                                            // MEMBERS

/// Whether an argument of `kind` has nothing in a field that is not read, where it would be lost.
/// Its name is for its array to check.
template <kp_argument_kind kind>
bool is_tidy(const kp_argument& argument) {
  return sets_only(argument, fields_of_kind[kind] | field::name);
}

/// For Warp, Numba and variables. `name` is that of the array in the header, for messages.
std::vector<Value> read_values(const kp_argument* arguments, std::uint64_t count, const char* name);

/// For a CUDA kernel.
class ArgumentList {
 public:
  ArgumentList(const kp_argument* arguments, std::uint64_t count);
  ArgumentList(const ArgumentList&) = delete;
  ArgumentList& operator=(const ArgumentList&) = delete;

  std::span<const Argument> get() const { return arguments_; }

 private:
  std::vector<Value> values_;  ///< Those with parts, to which `arguments_` refer.
  std::vector<Argument> arguments_;
};

}  // namespace kp::c_api
