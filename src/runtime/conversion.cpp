#include "runtime/conversion.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <optional>

#include "core/members.hpp"
#include "core/parameter_types.hpp"
#include "core/scalar_table.hpp"
#include "kernelpack/tensor_map.hpp"
#include "runtime/cuda/unified_memory.hpp"
#include "runtime/time_units.hpp"
#include "system/text.hpp"

namespace kp {
namespace {

using ArgumentKind = Argument::Kind;
using ParameterKind = Parameter::Kind;

template <class Value>
Misfit store(std::byte* slot, Value value) {
  std::memcpy(slot, &value, sizeof value);
  return Misfit::none;
}

/// The nearest 16-bit float with so many fraction bits; nothing if a finite value overflows.
std::optional<std::uint16_t> round_to_16_bits(double value, int fraction_bits) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const int infinity = (2 * bias + 1) << fraction_bits;
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (!std::isfinite(value)) {
    return sign | infinity | (std::isnan(value) ? 1 << (fraction_bits - 1) : 0);
  }
  // A significand that rounds up to the next power of two carries into the exponent by itself.
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  const double significand = std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent));
  const int bits = ((exponent + bias - 1) << fraction_bits) + static_cast<int>(significand);
  return bits < infinity ? std::optional<std::uint16_t>(sign | bits) : std::nullopt;
}

Misfit store_real(double value, ScalarType type, std::byte* slot) {
  if (type == ScalarType::float64) {
    return store(slot, value);
  }
  if (type == ScalarType::float32) {
    const auto rounded = static_cast<float>(value);
    return std::isinf(rounded) && !std::isinf(value) ? Misfit::range : store(slot, rounded);
  }
  const auto bits = round_to_16_bits(value, type == ScalarType::float16 ? 10 : 7);
  return bits ? store(slot, *bits) : Misfit::range;
}

/// Stores an integer in `size` bytes. `allow_top` lets a positive one use the sign bit.
Misfit store_integer(const Argument& argument, std::size_t size, bool allow_negative,
                     bool allow_top, std::byte* slot) {
  if (argument.kind() == ArgumentKind::real || size == 0 || size > 8) {
    return Misfit::kind;
  }
  if (argument.kind() == ArgumentKind::wide_integer) {
    return Misfit::range;
  }
  const bool is_signed = argument.kind() == ArgumentKind::integer;
  const std::uint64_t bits = is_signed ? argument.as_integer() : argument.as_unsigned_integer();
  const std::uint64_t largest = ~std::uint64_t{0} >> (64 - 8 * size);
  const bool fits = is_signed && argument.as_integer() < 0
                        ? allow_negative && ~bits <= largest / 2
                        : bits <= (allow_top ? largest : largest / 2);
  if (!fits) {
    return Misfit::range;
  }
  std::memcpy(slot, &bits, size);
  return Misfit::none;
}

Argument::WideInteger widen(const Argument& integer) {
  if (integer.kind() == ArgumentKind::wide_integer) {
    return integer.as_wide_integer();
  }
  if (integer.kind() == ArgumentKind::unsigned_integer) {
    return {.low = integer.as_unsigned_integer()};
  }
  const bool negative = integer.as_integer() < 0;
  return {static_cast<std::uint64_t>(integer.as_integer()), negative ? ~std::uint64_t{0} : 0,
          negative};
}

Misfit store_128_bits(const Argument& integer, bool is_signed, std::byte* slot) {
  const auto [low, high, negative] = widen(integer);
  const bool reads_as_negative = is_signed && (high >> 63) != 0;
  return reads_as_negative == negative ? store(slot, std::array{low, high}) : Misfit::range;
}

double wide_to_double(const Argument::WideInteger& wide) {
  const __uint128_t bits = __uint128_t{wide.high} << 64 | wide.low;
  return wide.negative ? -static_cast<double>(-bits) : static_cast<double>(bits);
}

double to_double(const Argument& number) {
  switch (number.kind()) {
    case ArgumentKind::integer:
      return static_cast<double>(number.as_integer());
    case ArgumentKind::unsigned_integer:
      return static_cast<double>(number.as_unsigned_integer());
    case ArgumentKind::wide_integer:
      return wide_to_double(number.as_wide_integer());
    default:
      return number.as_real();
  }
}

Misfit convert_to_scalar(const Argument& number, ScalarType type, std::byte* slot) {
  const ScalarTraits& traits = traits_of(type);
  switch (traits.number_class) {
    case ScalarClass::real:
      return store_real(to_double(number), type, slot);
    case ScalarClass::boolean:
      if (number.kind() != ArgumentKind::real && to_double(number) > 1) {
        return Misfit::range;
      }
      [[fallthrough]];
    case ScalarClass::unsigned_integer:
      return store_integer(number, traits.size, false, true, slot);
    case ScalarClass::signed_integer:
      return store_integer(number, traits.size, true, false, slot);
    default:
      return Misfit::kind;
  }
}

Misfit convert_number(const Argument& number, const Parameter& parameter, std::byte* slot) {
  switch (parameter.kind) {
    case ParameterKind::scalar:
      return size_of(parameter.scalar) == parameter.size
                 ? convert_to_scalar(number, parameter.scalar, slot)
                 : Misfit::size;
    case ParameterKind::integer:
      return store_integer(number, parameter.size, true, true, slot);
    case ParameterKind::unknown:
      // With no type to convert to, only a number with a type of the right size is safe.
      return size_of(number.number_type()) == parameter.size
                 ? convert_to_scalar(number, number.number_type(), slot)
                 : Misfit::size;
    default:
      return is_128_bit_integer(parameter) && number.kind() != ArgumentKind::real
                 ? store_128_bits(number, !parameter.type.starts_with("unsigned"), slot)
                 : Misfit::kind;
  }
}

/// Whether `given` is a complex type, and `size` bytes of `wanted` are its two parts.
bool is_complex_of(ScalarType given, ScalarType wanted, std::size_t size) {
  return size == size_of(given) &&
         ((given == ScalarType::complex64 && wanted == ScalarType::float32) ||
          (given == ScalarType::complex128 && wanted == ScalarType::float64));
}

bool is_16_bit_float(ScalarType type) {
  return type == ScalarType::float16 || type == ScalarType::bfloat16;
}

/// The libraries' name for what the parameter points to, if that is an 8-bit float.
std::optional<std::string_view> eight_bit_float_of(const Parameter& parameter) {
  std::optional<std::string_view> found;
  if (parameter.element_size == 1 && parameter.scalar == ScalarType::none) {
    for (const auto& [name, mark] : eight_bit_floats) {
      if (!mark.empty() && contains(parameter.type, mark)) {
        found = name;
      }
    }
  }
  return found;
}

/// For elements that have a size and no `ScalarType`.
bool opaque_elements_agree(const Argument::Pointer& pointer, const Parameter& parameter) {
  if (is_time(pointer.element_name)) {
    return parameter.members.size() == 1 && parameter.members.front().type == pointer.element_name;
  }
  if (pointer.element_size == 0 || parameter.element_size == 0) {
    return true;
  }
  if (pointer.element_size != parameter.element_size) {
    return false;
  }

  const std::string_view name = pointer.element_name;
  if (size_of(parameter.scalar) == parameter.element_size) {
    // C++ programs have only structs for 16-bit floats, and CUDA stores 8-bit ones as bytes.
    return name.empty() ? is_16_bit_float(parameter.scalar)
                        : name.starts_with("float8") && parameter.scalar == ScalarType::uint8;
  }
  return name.empty() || eight_bit_float_of(parameter).value_or(name) == name;
}

bool elements_agree(const Argument::Pointer& pointer, const Parameter& parameter) {
  if (pointer.element_type == ScalarType::none) {
    return opaque_elements_agree(pointer, parameter);
  }
  if (eight_bit_float_of(parameter)) {
    return size_of(pointer.element_type) == 1;  // Their bits, for libraries that lack them.
  }
  // C++ may point to anything as `void` or as a struct. Numba describes the one element it takes.
  const bool takes_any = parameter.scalar == ScalarType::none && parameter.members.empty();
  return pointer.element_type == parameter.scalar || takes_any ||
         is_complex_of(pointer.element_type, parameter.scalar, parameter.element_size) ||
         (pointer.element_type == ScalarType::uint8 && parameter.type.ends_with("char*") &&
          !contains(parameter.type, "signed"));
}

Misfit convert_pointer(const Argument::Pointer& pointer, const Parameter& parameter, Device device,
                       std::byte* slot) {
  // In PTX a pointer is a 64-bit integer. A C++ enumeration, which has a type's name, is not one.
  const bool may_be_pointer = parameter.kind == ParameterKind::pointer ||
                              parameter.kind == ParameterKind::unknown ||
                              (parameter.kind == ParameterKind::integer && parameter.type.empty());
  if (!may_be_pointer || parameter.size != sizeof(void*)) {
    return Misfit::kind;
  }
  const Misfit misfit = check_memory(pointer, parameter, device);
  if (misfit == Misfit::device || misfit == Misfit::read_only) {
    return misfit;
  }
  // Elements of another type are the likely cause of a misaligned address.
  if (!elements_agree(pointer, parameter)) {
    return Misfit::element_type;
  }
  return misfit == Misfit::none ? store(slot, pointer.address) : misfit;
}

Misfit convert_bytes(const Argument::Bytes& bytes, const Parameter& parameter, std::byte* slot) {
  const bool is_number = bytes.type != ScalarType::none;
  const ScalarClass number_class = traits_of(bytes.type).number_class;
  bool kinds_agree = parameter.kind == ParameterKind::unknown;
  if (parameter.kind == ParameterKind::scalar) {
    // C++ has no 16-bit floats of its own, so those come as structs.
    kinds_agree = is_number ? bytes.type == parameter.scalar : is_16_bit_float(parameter.scalar);
  } else if (parameter.kind == ParameterKind::integer) {
    kinds_agree = number_class == ScalarClass::signed_integer ||
                  number_class == ScalarClass::unsigned_integer;
  } else if (parameter.kind == ParameterKind::aggregate) {
    kinds_agree = !is_number || parameter.scalar == ScalarType::none ||
                  is_complex_of(bytes.type, parameter.scalar, parameter.size);
  }
  if (!kinds_agree) {
    return Misfit::kind;
  }
  if (bytes.size != parameter.size) {
    return Misfit::size;
  }
  if (!is_number && bytes.alignment != 0 && parameter.alignment != 0 &&
      bytes.alignment != parameter.alignment) {
    return Misfit::alignment;
  }
  std::memcpy(slot, bytes.data, bytes.size);
  return Misfit::none;
}

/// CUDA's handles are plain integers, so any of 64 unsigned bits may be one.
Misfit convert_object(const Argument::Object& object, const Parameter& parameter, Device device,
                      std::byte* slot) {
  const bool may_be_handle =
      parameter.kind == ParameterKind::integer || parameter.kind == ParameterKind::unknown ||
      (parameter.kind == ParameterKind::scalar && parameter.scalar == ScalarType::uint64);
  if (!may_be_handle || parameter.size != sizeof object.handle) {
    return Misfit::kind;
  }
  return object.device == device ? store(slot, object.handle) : Misfit::device;
}

/// Libraries declare structs of their own for a `CUtensorMap`, so only its layout can be asked for.
Misfit convert_tensor_map(const Argument::EncodedMap& map, const Parameter& parameter,
                          Device device, std::byte* slot) {
  constexpr std::uint32_t least_alignment = 64;
  const bool is_struct =
      parameter.kind == ParameterKind::aggregate || parameter.kind == ParameterKind::unknown;
  const bool is_aligned = parameter.alignment == 0 || parameter.alignment >= least_alignment;
  if (!is_struct || !is_aligned || parameter.size != TensorMap::size) {
    return Misfit::tensor_map;
  }
  if (map.device != device) {
    return Misfit::device;
  }
  std::memcpy(slot, map.data, TensorMap::size);
  return Misfit::none;
}

/// Whether a kernel on `device` can use memory of another device's, for being pinned or managed.
[[gnu::noinline]] bool reach_across(const Argument::Pointer& pointer, Device device) {
  const Device home = *pointer.device;
  if (device.is_gpu()) {
    return !home.is_gpu() && cuda::is_unified(pointer, device);
  }
  if (!cuda::is_unified(pointer, home)) {
    return false;
  }
  cuda::take_to_host(pointer, home);
  return true;
}

Device device_of(const Argument& argument) {
  if (argument.kind() == ArgumentKind::tensor_map) {
    return argument.as_tensor_map().device;
  }
  return argument.kind() == ArgumentKind::object ? argument.as_object().device
                                                 : *argument.as_pointer().device;
}

}  // namespace

Misfit check_memory(const Argument::Pointer& pointer, const Parameter& parameter, Device device) {
  if (pointer.device && *pointer.device != device && !reach_across(pointer, device)) {
    return Misfit::device;
  }
  if (pointer.read_only && parameter.writable) {
    return Misfit::read_only;
  }
  const auto address = reinterpret_cast<std::uintptr_t>(pointer.address);
  if (parameter.element_alignment != 0 && (address & (parameter.element_alignment - 1)) != 0) {
    return Misfit::address;
  }
  return Misfit::none;
}

std::string describe_argument(const Argument& argument) {
  switch (argument.kind()) {
    case ArgumentKind::integer:
      return formatted("the integer {}", argument.as_integer());
    case ArgumentKind::unsigned_integer:
      return formatted("the integer {}", argument.as_unsigned_integer());
    case ArgumentKind::real:
      return formatted("the floating-point number {}", argument.as_real());
    case ArgumentKind::wide_integer:
      return formatted("an integer of more than 64 bits, about {:.6g}", to_double(argument));
    case ArgumentKind::value:
      return "a value with parts";
    case ArgumentKind::object:
      return formatted("a {}", argument.as_object().name);
    case ArgumentKind::tensor_map:
      return "a tensor map";
    case ArgumentKind::pointer: {
      const Argument::Pointer& pointer = argument.as_pointer();
      if (pointer.element_type != ScalarType::none) {
        return formatted("an array of {}", name_of(pointer.element_type));
      }
      if (!pointer.element_name.empty() && pointer.element_name != "struct") {
        return formatted("an array of {}", pointer.element_name);
      }
      return pointer.element_size == 0
                 ? "a pointer"
                 : formatted("an array of {}-byte structs", pointer.element_size);
    }
    default: {
      const Argument::Bytes& bytes = argument.as_bytes();
      return bytes.type == ScalarType::none
                 ? formatted("a struct of {}", counted(bytes.size, "byte"))
                 : formatted("a number of type {}", name_of(bytes.type));
    }
  }
}

Misfit convert_argument(const Argument& argument, const Parameter& parameter, Device device,
                        std::byte* slot) {
  switch (argument.kind()) {
    case ArgumentKind::pointer:
      return convert_pointer(argument.as_pointer(), parameter, device, slot);
    case ArgumentKind::bytes:
      return convert_bytes(argument.as_bytes(), parameter, slot);
    case ArgumentKind::value:
      return Misfit::kind;
    case ArgumentKind::object:
      return convert_object(argument.as_object(), parameter, device, slot);
    case ArgumentKind::tensor_map:
      return convert_tensor_map(argument.as_tensor_map(), parameter, device, slot);
    default:
      return convert_number(argument, parameter, slot);
  }
}

std::string explain(Misfit misfit, const Argument& argument, const Parameter& parameter,
                    Device device) {
  const std::string type = type_text(parameter);
  const std::string given = describe_argument(argument);
  switch (misfit) {
    case Misfit::range:
      return formatted("is {}, which cannot hold {}", type, given);
    case Misfit::size:
      if (parameter.kind == ParameterKind::unknown) {
        return formatted(
            "has {} of a type that the code does not record, but got {}; pass a value "
            "whose own type has that size",
            counted(parameter.size, "byte"), given);
      }
      return formatted("is {} of {}, but got {}", type, counted(parameter.size, "byte"), given);
    case Misfit::alignment:
      return formatted(
          "is {} aligned to {}, but got a struct aligned to {}; declare it alignas({})", type,
          parameter.alignment, argument.as_bytes().alignment, parameter.alignment);
    case Misfit::read_only:
      return formatted("is {}, so the kernel may write to it, but the array is read-only", type);
    case Misfit::device: {
      const Device home = device_of(argument);
      const bool could_be_shared =
          argument.kind() == ArgumentKind::pointer && home.is_gpu() != device.is_gpu();
      return formatted("must be on {}, like the kernel, but is on {}{}", device.id(), home.id(),
                       could_be_shared ? ", and is neither pinned nor managed" : "");
    }
    case Misfit::tensor_map:
      return formatted(
          "is {}, but got a tensor map, which goes to a const __grid_constant__ CUtensorMap", type);
    case Misfit::address:
      return formatted("is {}, whose address must be a multiple of {}, but got {}", type,
                       parameter.element_alignment, argument.as_pointer().address);
    default:
      return formatted("is {}, but got {}", type, given);
  }
}

}  // namespace kp
