#pragma once

// Whether two variants gave the same results.

#include <optional>
#include <span>
#include <string>

#include "kernelpack/tuning.hpp"

namespace kp::detail {

/// Throws for one that is negative, or for a type that must be equal.
void check_tolerances(const TuningOptions& options);

struct Disagreement {
  std::size_t count = 0;  ///< Of the elements that differ.
  /// Of the first of those: "element 7", its two values, and how far apart they may be.
  std::string place;
  std::string expected;
  std::string found;
  std::string allowed;
};

/// Compares two arrays of one size. NaN agrees with NaN, and an infinity only with itself.
std::optional<Disagreement> find_disagreement(ScalarType type, std::span<const std::byte> expected,
                                              std::span<const std::byte> found,
                                              const TuningOptions& options);

}  // namespace kp::detail
