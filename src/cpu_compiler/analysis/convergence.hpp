// Barrier divergence: whether lanes that run in lock step can honour a kernel's barriers. They can
// if all threads that reach a barrier reach the same one.
//
//     if (t >= n) return;              if (t < n) __syncthreads();
//     __syncthreads();                 else       __syncthreads();
//
// On the left, some threads exit apart, and the rest stay in step. On the right, both barriers are
// in blocks that are out of step.
#pragma once

#include "cpu_compiler/analysis/shapes.hpp"

namespace kp::cpu_compiler {

/// The blocks that some threads may run while others, which also have a barrier ahead, are
/// elsewhere. SIMD form needs every barrier to lie outside them.
SmallPtrSet<const BasicBlock*, 32> blocks_out_of_step(const Flow& flow, const Shapes& shapes);

/// Those, and the blocks that others pass by on their way to a warp operation or a volatile access.
/// A barrier that the compiler added there would let them reach it without the rest of their warp.
SmallPtrSet<const BasicBlock*, 32> blocks_unfit_for_barriers(const Flow& flow,
                                                             const Shapes& shapes);

/// The first barrier that lies in a block that is out of step, or null.
const Instruction* barrier_out_of_step(const Flow& flow, const Shapes& shapes);

/// Whether some threads may exit while others go on to a barrier.
bool exits_apart(const Flow& flow, const Shapes& shapes);

}  // namespace kp::cpu_compiler
