// Turns the control flow of one thread into that of a group, by partial if-conversion. Each block
// runs under a mask, and is skipped when the mask is empty. A uniform branch stays a branch. After
// a divergent one, both sides run, one after the other, and a phi where they reconverge is a blend.
//
//     if (v > 0)                   taken = mask & bits(v > 0);
//       r = f(v);         =>       if (taken) r = blend(taken, f(v), r);
//     else                         others = mask & ~taken;
//       r = g(v);                  if (others) r = blend(others, g(v), r);
//
// A divergent loop goes round, with fewer and fewer lanes, until its mask is empty.
#pragma once

#include "cpu_compiler/simd/group.hpp"

namespace kp::cpu_compiler {

/// Builds, at the insertion point, code that runs a region for the lanes of `mask`, which must not
/// be empty. `leave(next_region, lanes)` builds what happens when lanes reach a barrier.
void linearize(const Flow& flow, Values& values, Group& group, Value* mask,
               function_ref<void(ConstantInt*, Value*)> leave);

/// Does the same without widening, for one lane after another.
void run_lone_threads(Function& region, Values& values, Group& group, Value* mask,
                      function_ref<void(ConstantInt*, Value*)> leave);

}  // namespace kp::cpu_compiler
