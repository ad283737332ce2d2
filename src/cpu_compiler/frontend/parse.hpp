// Runs Clang on one source.
#pragma once

#include <set>
#include <span>
#include <string>

#include "cpu_compiler/frontend/frontend.hpp"
#include "cpu_compiler/frontend/header_files.hpp"

namespace kp::cpu_compiler {

/// One source, compiled.
struct Unit {
  std::string name;
  std::unique_ptr<llvm::Module> module;  ///< Unoptimised, for NVPTX. Null after an error.
  Declared declared;
  std::string log;
  std::set<std::string> bad_expressions;  ///< The name expressions in which there were errors.
};

Unit parse(const Request& request, std::size_t input, std::span<const std::string> name_expressions,
           HeaderFiles& files, llvm::LLVMContext& context);

}  // namespace kp::cpu_compiler
