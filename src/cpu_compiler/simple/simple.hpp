// The passes that make the simple form, in which each thread is scalar code. They use no analysis
// and no part of SIMD form, which the tests judge by them.
#pragma once

#include "cpu_compiler/ir/lowering.hpp"

namespace kp::cpu_compiler {

// Each has a file of its name.
void add_simple_variants(KernelCode& kernel);
void loop_over_threads(Lowering& lowering);
void tidy_thread_loops(Lowering& lowering);

/// On the entry of a simple variant that runs a block, and on the loops that it calls.
inline constexpr StringLiteral thread_loop_attribute = "kp-thread-loop";
/// On such a loop, if its threads may run at once: they share no local variable, and have no atomic
/// operation, volatile access or call with an effect.
inline constexpr StringLiteral independent_threads_attribute = "kp-independent-threads";

/// The volatile accesses before which a thread lets others run. That keeps a warp in step, which
/// older code relies on.
std::vector<Instruction*> accesses_that_give_way(Function& function);

bool has_fma(Function& kernel);

/// Whether a lone thread may run for long, and the baseline would call the C library to multiply
/// and add. Such a kernel gets scalar code for AVX2 as well.
bool needs_scalar_fma(Function& kernel);

}  // namespace kp::cpu_compiler
