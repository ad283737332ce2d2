#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>

#include "kernelpack/device.hpp"
#include "kernelpack/scalar.hpp"

namespace kp {

class Value;

/// One argument of a launch, with enough of its type to check it against the kernel's parameter.
/// `Kernel::launch` makes these itself; they are public for bindings and for array types.
class Argument {
 public:
  enum class Kind : std::uint8_t {
    integer,
    unsigned_integer,
    real,
    pointer,
    bytes,
    wide_integer,
    value,
    object,
    tensor_map
  };

  /// An integer that needs more than 64 bits, in two's complement.
  struct WideInteger {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    bool negative = false;
  };

  /// A pointer, and whatever is known about its target. What is left alone is not checked.
  struct Pointer {
    const void* address = nullptr;
    ScalarType element_type = ScalarType::none;
    std::size_t element_size = 0;  ///< Counts where the elements are structs.
    bool read_only = false;
    std::optional<Device> device;
    std::optional<std::size_t> size;  ///< Bytes from `address` on; for `--cpu-checked`.
    /// What a library calls elements that have no `ScalarType`: "float8_e5m2", or "struct". With
    /// this they never pass for a number of another type. It must last until the launch returns.
    std::string_view element_name;
  };

  /// A struct by value. `data` must last until the launch call returns.
  struct Bytes {
    const void* data = nullptr;
    std::size_t size = 0;
    std::size_t alignment = 0;           ///< Of its type; 0 is not checked.
    ScalarType type = ScalarType::none;  ///< If the bytes are one number, such as a float16.
  };

  /// What a kernel knows by a 64-bit handle, such as a texture.
  struct Object {
    std::uint64_t handle;
    Device device;
    std::string_view name;  ///< Of its kind, for messages.
    /// If set, a launch keeps this until it is done. It must last until the launch call returns.
    const std::weak_ptr<void>* owner = nullptr;
  };

  /// A `CUtensorMap`. Its 128 bytes must last until the launch call returns.
  struct EncodedMap {
    const std::byte* data;
    Device device;
    /// The bytes that its array spans, unless it is read-only. This must last as long.
    const Pointer* stored_to = nullptr;
  };

  /// Numbers are converted to the parameter's type, or refused if the value would change by more
  /// than rounding.
  static Argument integer(std::int64_t value) { return {Kind::integer, {.integer = value}}; }
  static Argument unsigned_integer(std::uint64_t value) {
    return {Kind::unsigned_integer, {.unsigned_integer = value}};
  }
  static Argument real(double value) { return {Kind::real, {.real = value}}; }
  static Argument pointer(const Pointer& value) { return {Kind::pointer, {.pointer = value}}; }
  static Argument bytes(const Bytes& value) { return {Kind::bytes, {.bytes = value}}; }
  static Argument wide_integer(const WideInteger& value) {
    return {Kind::wide_integer, {.wide_integer = value}};
  }
  /// A struct by its members, or a vector by its components. It must last until the launch returns.
  static Argument value(const Value& value) { return {Kind::value, {.value = &value}}; }
  static Argument object(const Object& value) { return {Kind::object, {.object = value}}; }
  static Argument tensor_map(const EncodedMap& value) {
    return {Kind::tensor_map, {.tensor_map = value}};
  }

  /// Describes a C++ value: a number, an enumerator, a pointer to device memory, a trivially
  /// copyable struct, or anything with a member `Argument kernel_argument()`, such as a `Buffer`
  /// or a `Value`.
  template <class T>
  static Argument of(T& value);

  Kind kind() const { return kind_; }
  /// The C++ type that a number had, if it came through `of`.
  ScalarType number_type() const { return number_type_; }
  std::int64_t as_integer() const { return value_.integer; }
  std::uint64_t as_unsigned_integer() const { return value_.unsigned_integer; }
  double as_real() const { return value_.real; }
  const Pointer& as_pointer() const { return value_.pointer; }
  const Bytes& as_bytes() const { return value_.bytes; }
  const WideInteger& as_wide_integer() const { return value_.wide_integer; }
  const Value& as_value() const { return *value_.value; }
  const Object& as_object() const { return value_.object; }
  const EncodedMap& as_tensor_map() const { return value_.tensor_map; }

 private:
  union Content {
    std::int64_t integer;
    std::uint64_t unsigned_integer;
    double real;
    Pointer pointer;
    Bytes bytes;
    WideInteger wide_integer;
    const Value* value;
    Object object;
    EncodedMap tensor_map;
  };

  Argument(Kind kind, const Content& value) : kind_(kind), value_(value) {}

  template <class Number>
  static Argument number(Number value) {
    if constexpr (detail::is_signed_in_kernels<Number> && !std::is_signed_v<Number>) {
      return number(static_cast<std::make_signed_t<Number>>(value));
    }

    Argument argument = std::is_floating_point_v<Number> ? real(static_cast<double>(value))
                        : std::is_signed_v<Number>
                            ? integer(static_cast<std::int64_t>(value))
                            : unsigned_integer(static_cast<std::uint64_t>(value));
    argument.number_type_ = scalar_type_of<Number>;
    return argument;
  }

  Kind kind_;
  ScalarType number_type_ = ScalarType::none;
  Content value_;
};

/// Describes a pointer to `T`. `void` and `std::byte` stand for memory of any type.
template <class T>
Argument::Pointer describe_pointer(T* address) {
  using Element = std::remove_cv_t<T>;
  Argument::Pointer pointer{.address = address, .read_only = std::is_const_v<T>};
  if constexpr (!std::is_void_v<Element> && !std::is_same_v<Element, std::byte>) {
    pointer.element_type = scalar_type_of<Element>;
    pointer.element_size = sizeof(Element);
  }
  return pointer;
}

template <class T>
Argument Argument::of(T& value) {
  using Plain = std::remove_cv_t<T>;
  if constexpr (std::is_same_v<Plain, Argument>) {
    return value;
  } else if constexpr (requires { value.kernel_argument(); }) {
    return value.kernel_argument();
  } else if constexpr (std::is_null_pointer_v<Plain>) {
    return pointer({});
  } else if constexpr (std::is_pointer_v<std::decay_t<T>>) {
    return pointer(describe_pointer(+value));
  } else if constexpr (std::is_enum_v<Plain>) {
    return number(static_cast<std::underlying_type_t<Plain>>(value));
  } else if constexpr (std::is_arithmetic_v<Plain> && sizeof(Plain) <= 8) {
    return number(value);
  } else {
    static_assert(std::is_trivially_copyable_v<Plain>,
                  "A kernel takes numbers, pointers, Buffers and trivially copyable structs. "
                  "Copy a container into a Buffer first.");
    return bytes({&value, sizeof(Plain), alignof(Plain), scalar_type_of<Plain>});
  }
}

}  // namespace kp
