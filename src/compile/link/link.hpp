#pragma once

#include <vector>

#include "compile/link/link_input.hpp"
#include "compile/step.hpp"

namespace kp {

/// nvJitLink, unless the options ask for the driver or only the driver is there.
CompilerBackend linker_for(const Options& options);

/// Links for a GPU, with all the checks of link_check.hpp before and after.
Image link_inputs(std::vector<LinkInput> inputs, Target target, Options options, Trail& trail);

}  // namespace kp
