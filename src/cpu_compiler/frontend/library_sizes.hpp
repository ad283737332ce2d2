// A stand-in for a library's type has the wrong size. A number that is worked out from it looks
// like any other once it is an array's bound or an enumerator, so it is traced in the source.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <optional>

#include "cpu_compiler/frontend/library_names.hpp"
#include "cpu_compiler/frontend/messages.hpp"

namespace kp::cpu_compiler {

/// Follows the types and constants that a function names, and those that they name in turn.
class LibrarySizes {
 public:
  explicit LibrarySizes(LibraryNames& names) : names_(names) {}

  /// A place where something that `function` depends on measures a stand-in, or takes its value.
  std::optional<Obstacle> find_in(clang::FunctionDecl& function);

 private:
  LibraryNames& names_;
  llvm::DenseSet<const clang::Decl*> clean_;  ///< Known to depend on no stand-in.
};

}  // namespace kp::cpu_compiler
