// Turns the control flow of one thread into that of a group.
#pragma once

#include "cpu_compiler/simd/group.hpp"

namespace kp::cpu_compiler {

/// Builds, at the insertion point, code that runs a region for the lanes of `mask`, which must not
/// be empty. `leave(next_region, lanes)` builds what happens when lanes reach a barrier.
void linearize(const Flow& flow, Values& values, Group& group, Value* mask,
               function_ref<void(ConstantInt*, Value*)> leave);

}  // namespace kp::cpu_compiler
