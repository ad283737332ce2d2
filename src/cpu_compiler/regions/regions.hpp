// The passes that decide in which order a kernel's threads run, and cut it up to suit. backend.cpp
// has their order.
#pragma once

#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/ir/lowering.hpp"

namespace kp::cpu_compiler {

/// In instructions, after inlining.
inline constexpr unsigned long_kernel = 400;
/// A longer kernel is compiled in parts.
inline constexpr unsigned longest_function = 1200;

void pack_tiles(SimdDraft& draft);
void interchange_loops(SimdDraft& draft);
void plan_strips(SimdDraft& draft);
void prefetch_tiles(SimdDraft& draft);
void shorten_regions(SimdDraft& draft);
void split_regions(SimdDraft& draft);
void choose_manners(SimdDraft& draft);
void choose_widths(SimdDraft& draft);
void find_runs(SimdDraft& draft);
void jam_rows(SimdDraft& draft);
void fit_variants(SimdDraft& draft);

/// The threads that pass each barrier together, even if they race.
inline GroupModel threads_in_step(const SimdDraft& draft) {
  return draft.strip.threads != 0 ? GroupModel::whole_strip()
                                  : GroupModel::whole_block(/*loads_agree=*/false);
}

/// Puts a barrier before `place`, which the caller knows all threads to reach together.
Instruction* add_barrier(Instruction* place);
/// Puts one before each of `places` at which it can do no harm, and returns those.
std::vector<Instruction*> add_harmless_barriers(ArrayRef<Instruction*> places, const Flow& flow,
                                                const Shapes& shapes);
void remove_barriers(ArrayRef<Instruction*> barriers);

/// Whether it works for a thread on its own, which meets no other and is announced to no callee.
bool can_run_alone(const Instruction& instruction);

/// Whether a kernel's output or its progress depends on the order in which its threads run.
bool shows_order(Function& kernel);
/// Whether that is so, or its reports should name the first thread that fails.
bool keeps_order(const SimdDraft& draft);

}  // namespace kp::cpu_compiler
