#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <variant>

#include "kernelpack/scalar.hpp"

namespace kp {

template <>
inline constexpr ScalarType scalar_type_of<std::complex<float>> = ScalarType::complex64;
template <>
inline constexpr ScalarType scalar_type_of<std::complex<double>> = ScalarType::complex128;

/// One number on the host. A C++ number is weak, as a Python number is in NumPy: it takes the
/// precision of the arrays beside it, so `floats * 2.0` is still an array of floats.
class Number {
 public:
  using Value = std::variant<bool, std::int64_t, std::uint64_t, double, std::complex<double>>;

  Number(bool value) : value_(value), type_(ScalarType::boolean) {}

  template <std::signed_integral T>
  Number(T value) : value_(std::int64_t{value}), type_(ScalarType::int64) {}

  template <std::unsigned_integral T>
  Number(T value) : Number(static_cast<std::int64_t>(value)) {
    if (std::get<std::int64_t>(value_) < 0) {
      value_ = std::uint64_t{value};
      type_ = ScalarType::uint64;
    }
  }

  template <std::floating_point T>
  Number(T value) : value_(static_cast<double>(value)), type_(ScalarType::float64) {}

  template <std::floating_point T>
  Number(std::complex<T> value)
      : value_(std::complex<double>(value)), type_(ScalarType::complex128) {}

  /// A pointer would otherwise pass for a `bool`.
  Number(const void*) = delete;

  const Value& value() const { return value_; }
  /// For a weak number, the widest type of its kind.
  ScalarType type() const { return type_; }
  bool is_weak() const { return weak_; }

  /// This number rounded or truncated to `type`, and no longer weak. Throws if it is outside an
  /// integer type's range, or is complex and `type` is not.
  Number as(ScalarType type) const;

  /// The number as an element of `type()`, and then zeros.
  std::array<std::byte, 16> bytes() const;

 private:
  Number(const Value& value, ScalarType type) : value_(value), type_(type), weak_(false) {}

  Value value_;
  ScalarType type_;
  bool weak_ = true;
};

/// The smallest type that holds the values of both, by NumPy's rules.
ScalarType promote_types(ScalarType a, ScalarType b);

}  // namespace kp
