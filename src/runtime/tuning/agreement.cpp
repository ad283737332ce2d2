#include "runtime/tuning/agreement.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "runtime/value_shapes.hpp"
#include "system/text.hpp"

namespace kp::detail {
namespace {

struct InexactType {
  ScalarType type;
  ScalarType component;
  double relative;
  double least_absolute =
      0;  ///< Results in float16 are often subnormal, and then spaced so widely.
};

/// A few units in the last place for 16 bits, where only the result is rounded so coarsely. For the
/// others, room for a long sum in another order.
constexpr InexactType inexact_types[] = {
    {ScalarType::float16, ScalarType::float16, 4e-3, 0x1p-24},
    {ScalarType::bfloat16, ScalarType::bfloat16, 2e-2},
    {ScalarType::float32, ScalarType::float32, 1e-4},
    {ScalarType::float64, ScalarType::float64, 1e-10},
    {ScalarType::complex64, ScalarType::float32, 1e-4},
    {ScalarType::complex128, ScalarType::float64, 1e-10},
};

const InexactType* find_inexact(ScalarType type) {
  const auto* found = std::ranges::find(inexact_types, type, &InexactType::type);
  return found == std::end(inexact_types) ? nullptr : found;
}

double from_float16(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 0x1f;
  const int fraction = bits & 0x3ff;
  const double sign = (bits >> 15) != 0 ? -1 : 1;
  if (exponent == 0x1f) {
    return fraction == 0 ? sign * INFINITY : NAN;
  }
  return sign *
         (exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 0x400, exponent - 25));
}

double real_at(ScalarType type, const std::byte* address) {
  if (type != ScalarType::float16 && type != ScalarType::bfloat16) {
    return read_number(type, address).as_real();
  }
  std::uint16_t bits = 0;
  std::memcpy(&bits, address, sizeof bits);
  return type == ScalarType::float16 ? from_float16(bits)
                                     : std::bit_cast<float>(std::uint32_t{bits} << 16);
}

std::string number_text(ScalarType type, const std::byte* address) {
  if (find_inexact(type) != nullptr) {
    const double real = real_at(type, address);
    return type == ScalarType::float64 ? formatted("{}", real)
                                       : formatted("{}", static_cast<float>(real));
  }
  const Argument number =
      read_number(type == ScalarType::boolean ? ScalarType::uint8 : type, address);
  return number.kind() == Argument::Kind::integer ? std::to_string(number.as_integer())
                                                  : std::to_string(number.as_unsigned_integer());
}

/// Zeros are left out, and so are numbers that are not finite. A median is not swayed by a few huge
/// ones, such as a mask's. It is taken over a sample.
double median_magnitude(ScalarType type, std::span<const std::byte> array) {
  constexpr std::size_t most_samples = 1 << 16;
  const std::size_t count = array.size() / size_of(type);
  const std::size_t step = count / most_samples | 1;  // Odd, so as not to stay in one column.

  std::vector<double> magnitudes;
  for (std::size_t i = 0; i < count; i += step) {
    const double magnitude = std::abs(real_at(type, &array[i * size_of(type)]));
    if (magnitude > 0 && std::isfinite(magnitude)) {
      magnitudes.push_back(magnitude);
    }
  }
  if (magnitudes.empty()) {
    return 0;
  }
  const auto middle = magnitudes.begin() + (std::ssize(magnitudes) - 1) / 2;
  std::ranges::nth_element(magnitudes, middle);
  return *middle;
}

struct Bounds {
  double relative = 0;
  double absolute = 0;

  bool allow(double expected, double found) const {
    if (!std::isfinite(expected) || !std::isfinite(found)) {
      return expected == found || (std::isnan(expected) && std::isnan(found));
    }
    return std::abs(found - expected) <= absolute + relative * std::abs(expected);
  }
};

Bounds bounds_for(const InexactType& inexact, std::span<const std::byte> expected,
                  const TuningOptions& options) {
  const auto given = [&](std::optional<double> Tolerance::* field) -> std::optional<double> {
    for (const ScalarType type : {inexact.type, ScalarType::none}) {
      const auto found = options.tolerances.find(type);
      if (found != options.tolerances.end() && found->second.*field) {
        return found->second.*field;
      }
    }
    return std::nullopt;
  };
  const double relative = given(&Tolerance::relative).value_or(inexact.relative);
  if (const std::optional<double> absolute = given(&Tolerance::absolute)) {
    return {relative, *absolute};
  }
  const double scaled = relative * median_magnitude(inexact.component, expected);
  return {relative, relative > 0 ? std::max(scaled, inexact.least_absolute) : 0};
}

}  // namespace

void check_tolerances(const TuningOptions& options) {
  for (const auto& [type, tolerance] : options.tolerances) {
    if (type != ScalarType::none && find_inexact(type) == nullptr) {
      fail(ErrorKind::invalid_argument, "There is no tolerance for {}: integers must be equal.",
           name_of(type));
    }
    for (const double bound : {tolerance.relative.value_or(0), tolerance.absolute.value_or(0)}) {
      if (!(bound >= 0 && std::isfinite(bound))) {
        fail(ErrorKind::invalid_argument, "A tolerance cannot be {}.", bound);
      }
    }
  }
}

std::optional<Disagreement> find_disagreement(ScalarType type, std::span<const std::byte> expected,
                                              std::span<const std::byte> found,
                                              const TuningOptions& options) {
  if (std::memcmp(expected.data(), found.data(), expected.size()) == 0) {
    return std::nullopt;
  }

  const bool has_numbers = type != ScalarType::none && expected.size() % size_of(type) == 0;
  const ScalarType element = has_numbers ? type : ScalarType::uint8;
  const InexactType* inexact = find_inexact(element);
  const ScalarType number = inexact != nullptr ? inexact->component : element;
  const Bounds bounds = inexact != nullptr ? bounds_for(*inexact, expected, options) : Bounds();

  const std::size_t step = size_of(number);
  const std::size_t element_size = size_of(element);
  Disagreement result;
  for (std::size_t at = 0; at < expected.size(); at += step) {
    if (std::memcmp(&expected[at], &found[at], step) == 0 ||
        (inexact != nullptr &&
         bounds.allow(real_at(number, &expected[at]), real_at(number, &found[at])))) {
      continue;
    }
    if (result.count++ == 0) {
      result.place = formatted("{} {}", has_numbers ? "element" : "byte", at / element_size);
      result.expected = number_text(number, &expected[at]);
      result.found = number_text(number, &found[at]);
    }
  }

  result.allowed = inexact != nullptr ? formatted("by more than rtol={:.3g} and atol={:.3g}",
                                                  bounds.relative, bounds.absolute)
                                      : "and must be equal";
  return result.count > 0 ? std::optional(result) : std::nullopt;
}

}  // namespace kp::detail
