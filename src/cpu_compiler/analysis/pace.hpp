// Estimates how far an address moves from one round of a loop to the next.
//
//     for (i = 0; i < n; ++i)
//       x[t + i]                   4 bytes
//       x[t + i * w]               4 times a width that is not known, and probably large
#pragma once

#include "cpu_compiler/analysis/flow.hpp"

namespace kp::cpu_compiler {

/// Whether the rounds are probably too far apart for a processor to prefetch, and may compete for
/// one set of its cache.
bool takes_long_strides(const Value* address, const Loop& loop);

}  // namespace kp::cpu_compiler
