#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernelpack/source.hpp"
#include "kernelpack/target.hpp"

namespace kp {

/// Those of `available` that run on `device`, best first: cubins before PTX, then the newest
/// architecture, then the most specific features.
std::vector<Target> best_targets(std::span<const Target> available, Target device);

/// `sm_90a` for `compute_90a`, or the reverse.
Target with_kind(Target target, Target::Kind kind);

inline constexpr int first_with_clusters = 90;  ///< An architecture.

/// Whether code for it can run its blocks in clusters.
bool has_clusters(Target target);

/// The type of code that a device loads for `target`.
CodeType loadable_type(Target target);

std::vector<std::string> names_of(std::span<const Target> targets);

}  // namespace kp
