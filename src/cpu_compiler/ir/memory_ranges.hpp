// The memory that instructions touch, and the calls that check its bounds.
#pragma once

#include "cpu_compiler/ir/llvm.hpp"

namespace kp::cpu_compiler {

/// What a load, a store or an atomic operation touches, or one side of a copy.
struct MemoryRange {
  Instruction* access;
  Value* address;
  Value* bytes;
  StringRef kind;  ///< For messages.
};

std::vector<MemoryRange> memory_ranges(Function& function);

/// The distance from `base` to `address`, made from the indices between them where it can be.
Value* offset_within(Builder& builder, Value* address, Value* base, const DataLayout& layout);

/// "k.cu:7: out-of-bounds write", with which a report begins.
std::string overrun_site(const MemoryRange& range);

/// Inserts a call of `abi::Services::check`. By default `object_bytes` is what `base` shows.
void check_range(Builder& builder, const MemoryRange& range, Value* address, Value* base,
                 std::uint64_t object_bytes = 0);

}  // namespace kp::cpu_compiler
