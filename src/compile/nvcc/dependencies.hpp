#pragma once

#include "compile/nvcc/preprocessor.hpp"
#include "compile/step.hpp"

namespace kp {

/// Notes in `trail` each header that the host compiler read for one of the job's inputs, and each
/// path at which a new one would have been read instead. It does not tell those, so they are worked
/// out from the names that were asked for and the search path.
void note_dependencies(const Preprocessed& source, const Job& job, std::size_t input, Trail& trail);

}  // namespace kp
