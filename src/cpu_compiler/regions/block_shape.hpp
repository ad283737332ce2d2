// Guesses the shape of a kernel's blocks from how its source is written. A wrong guess costs time,
// and changes no result.
//
//     x = blockIdx.x * 16 + threadIdx.x;      rows of 16 threads
//     __shared__ float tile[16][17];
//     tile[threadIdx.y][threadIdx.x] = ...;   the same, and many rows
#pragma once

#include "cpu_compiler/ir/lowering.hpp"

namespace kp::cpu_compiler {

/// In threads; 0 if the source does not say.
unsigned likely_row_length(const Regions& regions);

/// Whether a block probably has 8 rows or more.
bool is_likely_tall(const Regions& regions, unsigned shared_bytes);

}  // namespace kp::cpu_compiler
