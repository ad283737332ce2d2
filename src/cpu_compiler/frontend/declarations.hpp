// From Clang's syntax tree to a `Unit`.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>

#include "cpu_compiler/frontend/parse.hpp"

namespace kp::cpu_compiler {

/// Name expression N is the initialiser of a variable of this name followed by N.
inline constexpr std::string_view name_expression_prefix = "__kp_name_expression_";

/// Generates the unit's IR and describes its declarations. The bodies of host functions are not
/// even parsed, so a file's host code needs no CUDA runtime and costs no time.
std::unique_ptr<clang::ASTConsumer> make_unit_builder(clang::CompilerInstance& compiler,
                                                      const Options& options,
                                                      std::span<const std::string> name_expressions,
                                                      llvm::LLVMContext& context, Unit& unit);

}  // namespace kp::cpu_compiler
