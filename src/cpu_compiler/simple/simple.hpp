// The passes that make the simple form, in which each thread is scalar code.
#pragma once

#include "cpu_compiler/ir/lowering.hpp"

namespace kp::cpu_compiler {

/// Appends the simple form. It serves processors without AVX2 and blocks that no other variant
/// fits, and gets a faster twin when it is all that the kernel has.
void add_simple_variants(KernelCode& kernel);

bool has_fma(Function& kernel);

/// Whether a lone thread may run for long, and the baseline would call the C library to multiply
/// and add. Such a kernel gets scalar code for AVX2 as well.
bool needs_scalar_fma(Function& kernel);

}  // namespace kp::cpu_compiler
