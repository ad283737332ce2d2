// Builds the entry point of a SIMD variant, which runs a block or a strip. Each region gets a loop
// over its groups (a work-item loop, in OpenCL's terms), and the end of that loop is the barrier.
//
//     before();                       for (group : groups) before(group);
//     __syncthreads();      =>
//     after();                        for (group : groups) after(group);
//
// Where more than one region can follow, the groups name the next one, and a switch goes there.
#pragma once

#include "cpu_compiler/ir/lowering.hpp"

namespace kp::cpu_compiler {

/// Fills the empty `variant.entry` with code that runs a block: each region in a loop over groups,
/// then the region that they named.
void build_block_loop(const Regions& regions, Variant& variant);

}  // namespace kp::cpu_compiler
