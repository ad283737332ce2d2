// Conversions between `float` and the bits of a `__half`, for one value or a vector of them. AVX2
// and NEON come with instructions for those, and x86-64's baseline works on the bits.
#pragma once

#include "cpu_compiler/ir/llvm.hpp"

namespace kp::cpu_compiler {

/// A NaN keeps its payload, and becomes quiet.
Value* widen_half(Builder& builder, Value* code);
/// Rounds to the nearest. A NaN keeps the top of its payload, and must be quiet.
Value* narrow_half(Builder& builder, Value* real);

}  // namespace kp::cpu_compiler
