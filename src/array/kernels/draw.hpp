#pragma once

// What the host tells a random number kernel.

#include "plan.hpp"

namespace kp::arrays {

enum class Distribution : int { bits, uniform, normal, log_normal, poisson };

struct Draw {
  Distribution distribution;
  bool wide;  ///< Values have eight bytes, not four.
  /// A standard uniform or normal value is multiplied by `scale` and added to `shift`.
  double shift;
  double scale;
  /// For Poisson: the probability of a count up to `lowest`, `lowest + 1` and so on, ending at 1.
  const double* cumulative;
  int counts;
  long long lowest;
};

/// A place in a generator's output, as `curand_init` takes it.
struct Position {
  unsigned long long seed;
  unsigned long long subsequence;
  unsigned long long offset;
};

inline constexpr int sobol_bits = 32;

}  // namespace kp::arrays
