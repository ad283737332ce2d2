// From a finished module to a shared library.
#pragma once

#include "cpu_compiler/ir/lowering.hpp"

namespace kp::cpu_compiler {

/// Adds the `abi::Library` table, and hides every other symbol.
void add_library_table(Lowering& lowering);

std::vector<SmallString<0>> emit_objects(Module& module);

/// Links with lld, in this process and in memory.
std::vector<std::byte> link_library(ArrayRef<SmallString<0>> objects, const Processor& processor);

}  // namespace kp::cpu_compiler
