#pragma once

// Modules that share symbols. They are linked once, and each is that image with its own kernels
// listed. A pack stores equal code once, and the runtime loads it once for all of them.

#include <span>

#include "kernelpack/build.hpp"

namespace kp {

/// One module with all the inputs and name expressions of `members`.
ModuleDefinition join_modules(std::span<const ModuleDefinition* const> members);

/// The image of `member`, given the one that was built from the joined module.
Image image_of_member(Image program, const ModuleDefinition& member,
                      std::span<const ModuleDefinition* const> members);

}  // namespace kp
