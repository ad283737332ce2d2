// The passes that keep the code scalar. backend.cpp has their order. Each file opens with its idea,
// an example, and what its pass assumes and guarantees.
#pragma once

#include "cpu_compiler/ir/lowering.hpp"

namespace kp::cpu_compiler {

// Common to every form.
void retarget(Lowering& lowering);
void loosen_pointers(Lowering& lowering);
void watch_accesses(Lowering& lowering);
void inline_calls(Lowering& lowering);
void place_stages(Function& function);
void fold_address_spaces(Lowering& lowering);
void trace_garbage(Lowering& lowering);
void drop_unsupported(Lowering& lowering);
void refuse_unsupported(Lowering& lowering);
void name_traps(Function& function);
void estimate_roots(Lowering& lowering);
void simplify_extremes(Function& function);
void fuse_multiply_add(Function& function);
void flush_denormals(Lowering& lowering);
void mark_waits(Function& function);
void check_accesses(Lowering& lowering);
void check_unwatched(Function& function);
void add_watch_hints(Lowering& lowering);
void number_sites(Lowering& lowering);
void transpose_shared(Lowering& lowering);
void pass_context(Lowering& lowering);
void place_shared(Lowering& lowering);
void choose_processor(Lowering& lowering);
void order_memory(Function& function);

/// The inlining of `inline_calls` alone. Accesses to all but local memory stay as they are.
void inline_without_optimising(Lowering& lowering);

/// Thrown by a pass that meets something which only the simple form can run.
struct NeedsSimpleForm {
  std::string reason;
};

// On a copy of a kernel, to prepare it for SIMD form.
void serialize_loops(SimdDraft& draft);
void keep_reread(SimdDraft& draft);
void expand_operations(SimdDraft& draft);
void place_locals(SimdDraft& draft);
void split_inductions(SimdDraft& draft);
void split_offsets(SimdDraft& draft);
void split_loads(SimdDraft& draft);
void merge_stores(SimdDraft& draft);
void check_rendezvous(SimdDraft& draft);

// After the variants have been made.
void twin_callees(Lowering& lowering);
void size_stacks(Lowering& lowering);
void strip_lines(Lowering& lowering);
void guard_division(Function& function);
void expand_guards(Function& function);
void lower_primitives(Lowering& lowering);
void tidy_simd(Lowering& lowering);
void quiet_extremes(Function& function);

}  // namespace kp::cpu_compiler
