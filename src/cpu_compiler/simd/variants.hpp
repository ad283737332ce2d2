// Decides which variants a kernel gets, and makes them. A variant is one compilation of the kernel,
// for one instruction set and one way of dealing a block's threads to lanes (multiversioning). At
// launch, the executor takes the first that fits the processor and the block.
//
//     @saxpy, one thread      =>      @saxpy.avx512x32     a block, 32 threads at a time
//                                     @saxpy.avx2x32       the same with AVX2
//                                     @saxpy               one thread, on any processor
#pragma once

#include "cpu_compiler/ir/lowering.hpp"

namespace kp::cpu_compiler {

/// Chooses the SIMD variants, and copies the kernel for the passes that follow. Throws
/// `NeedsSimpleForm` if the options or the kernel's calls and waits allow none.
void plan_variants(SimdDraft& draft);

/// Builds each planned variant from the regions, and gives it to the kernel.
void vectorize(SimdDraft& draft);

}  // namespace kp::cpu_compiler
