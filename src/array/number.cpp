#include "kernelpack/array/number.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "array/types.hpp"
#include "system/overloaded.hpp"
#include "system/text.hpp"

namespace kp {
namespace {

using arrays::Kind;

constexpr int half_fraction_bits = 10;
constexpr int half_lowest_exponent = -14;
constexpr double half_overflow = 65520;

/// The exponent of the last place of a float16 near `x`.
int half_last_place(double x) {
  return std::max(std::ilogb(x), half_lowest_exponent) - half_fraction_bits;
}

double round_to_half(double x) {
  if (!(std::abs(x) < half_overflow)) {
    return x * std::numeric_limits<double>::infinity();
  }
  return std::ldexp(std::nearbyint(std::ldexp(x, -half_last_place(x))), half_last_place(x));
}

/// For an `x` that a float16 holds exactly.
std::uint16_t half_bits(double x) {
  const int sign = std::signbit(x) ? 0x8000 : 0;
  if (!std::isfinite(x)) {
    return sign | (std::isnan(x) ? 0x7e00 : 0x7c00);
  }
  const int exponent = half_last_place(x) + half_fraction_bits - half_lowest_exponent;
  const int significand = static_cast<int>(std::ldexp(std::abs(x), -half_last_place(x)));
  return sign | ((exponent << half_fraction_bits) + significand);
}

/// It holds every 64-bit integer and every double exactly.
using WideReal = long double;
static_assert(std::numeric_limits<WideReal>::digits >= 64);

double round_real(WideReal x, ScalarType type) {
  if (type == ScalarType::float16) {
    return round_to_half(static_cast<double>(x));
  }
  return type == ScalarType::float32 ? static_cast<float>(x) : static_cast<double>(x);
}

/// Whether an integer type holds the whole part of `x`.
bool is_in_range(WideReal x, ScalarType type) {
  const bool has_sign = arrays::is_signed_integer(type);
  const WideReal bound = std::ldexp(1.0, static_cast<int>(8 * size_of(type)) - (has_sign ? 1 : 0));
  return x < bound && x > (has_sign ? -bound : 0) - 1;
}

}  // namespace

bool arrays::holds_integer(ScalarType type, const Number& integer) {
  const WideReal x =
      std::visit(Overloaded{[](std::complex<double> z) { return WideReal(z.real()); },
                            [](auto value) { return WideReal(value); }},
                 integer.value());
  return type == ScalarType::boolean ? x == 0 || x == 1 : is_in_range(x, type);
}

std::string arrays::describe(const Number& number) {
  return std::visit(
      Overloaded{[](std::complex<double> z) { return formatted("{}{:+}j", z.real(), z.imag()); },
                 [](auto x) { return formatted("{}", x); }},
      number.value());
}

Number Number::as(ScalarType type) const {
  const auto [real, imaginary] = std::visit(
      Overloaded{
          [](std::complex<double> z) { return std::pair<WideReal, double>(z.real(), z.imag()); },
          [](auto x) { return std::pair<WideReal, double>(x, 0); }},
      value_);
  const Kind kind = arrays::kind_of(type);
  if (kind == Kind::boolean) {
    return {real != 0 || imaginary != 0, type};
  }
  if (kind == Kind::complex) {
    const ScalarType part = arrays::real_part_of(type);
    return {std::complex(round_real(real, part), round_real(imaginary, part)), type};
  }
  if (arrays::kind_of(type_) == Kind::complex) {
    fail(ErrorKind::invalid_argument, "The complex number {} cannot be converted to {}.",
         arrays::describe(*this), name_of(type));
  }
  if (kind == Kind::real) {
    return {round_real(real, type), type};
  }
  if (!is_in_range(real, type)) {
    fail(ErrorKind::invalid_argument, "The number {} is outside the range of {}.",
         arrays::describe(*this), name_of(type));
  }
  const bool has_sign = arrays::is_signed_integer(type);
  return {
      has_sign ? Value(static_cast<std::int64_t>(real)) : Value(static_cast<std::uint64_t>(real)),
      type};
}

std::array<std::byte, 16> Number::bytes() const {
  std::array<std::byte, 16> result{};
  // Integers lose their high bytes here, which takes a little-endian machine.
  const auto store = [&](auto value) {
    std::memcpy(result.data(), &value, std::min(sizeof value, size_of(type_)));
  };
  if (type_ == ScalarType::float16) {
    store(half_bits(std::get<double>(value_)));
  } else if (type_ == ScalarType::float32) {
    store(static_cast<float>(std::get<double>(value_)));
  } else if (type_ == ScalarType::complex64) {
    store(std::complex<float>(std::get<std::complex<double>>(value_)));
  } else {
    std::visit(store, value_);
  }
  return result;
}

}  // namespace kp
