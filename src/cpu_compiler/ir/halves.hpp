// Conversions between `float` and the bits of a `__half`, for one value or a vector of them. Every
// processor with AVX2 has instructions for those, and the baseline works on the bits.
#pragma once

#include "cpu_compiler/ir/llvm.hpp"

namespace kp::cpu_compiler {

/// A NaN keeps its payload, and becomes quiet.
Value* widen_half(Builder& builder, Value* code);
/// Rounds to the nearest. A NaN keeps the top of its payload, and must be quiet.
Value* narrow_half(Builder& builder, Value* real);

}  // namespace kp::cpu_compiler
