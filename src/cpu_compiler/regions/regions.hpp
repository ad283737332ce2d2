// The passes that decide in which order a kernel's threads run, and cut it up to suit. backend.cpp
// has their order.
#pragma once

#include "cpu_compiler/ir/lowering.hpp"

namespace kp::cpu_compiler {

/// In instructions, after inlining.
inline constexpr unsigned long_kernel = 400;

void pack_tiles(SimdDraft& draft);
void interchange_loops(SimdDraft& draft);
void plan_strips(SimdDraft& draft);
void prefetch_tiles(SimdDraft& draft);
void split_regions(SimdDraft& draft);
void choose_widths(SimdDraft& draft);
void find_runs(SimdDraft& draft);
void jam_rows(SimdDraft& draft);

/// Whether threads must keep their usual order: for its output, its reports or its progress.
bool keeps_order(const SimdDraft& draft);

}  // namespace kp::cpu_compiler
