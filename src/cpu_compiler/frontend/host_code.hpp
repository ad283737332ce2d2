// A file's host code is read, because its launches instantiate template kernels, but it is read
// without the headers that it was written for. This keeps its errors away from the kernels.
#pragma once

#include <clang/AST/Attr.h>
#include <llvm/ADT/DenseSet.h>

#include "cpu_compiler/frontend/library_names.hpp"
#include "cpu_compiler/frontend/library_sizes.hpp"
#include "cpu_compiler/frontend/messages.hpp"

namespace kp::cpu_compiler {

/// Whether the source gives a declaration this attribute. Clang adds some by itself.
template <class Attribute>
bool has_written(const clang::Decl& declaration) {
  return llvm::any_of(declaration.specific_attrs<Attribute>(),
                      [](const Attribute* found) { return !found->isImplicit(); });
}

/// Whether a declaration is part of the standard library, of CCCL or of our own headers.
bool is_librarys(const clang::Decl& declaration);

/// Whether an error in a function may well be no kernel's concern: it is not written as device
/// code, or is a library's, most of which no source uses.
bool may_be_unreachable(const clang::FunctionDecl& function);

/// The functions that cannot be compiled. Each loses its body before any code is generated from it,
/// and becomes a refusal, which counts only if a kernel can reach it.
class BrokenFunctions {
 public:
  BrokenFunctions(Messages& messages, LibraryNames& library_names)
      : messages_(messages), library_names_(library_names), library_sizes_(library_names) {}

  /// Call it before the code generator sees anything, with what it is about to see, if any.
  void sweep(clang::Decl* declaration = nullptr);

  /// Sees each token, for the launches among them.
  void watch(const clang::Token& token);

  /// Refuses a function that compiles.
  void add(const clang::FunctionDecl& function, Obstacle obstacle);

  /// Null for a function that is whole.
  const Obstacle* obstacle_in(const clang::FunctionDecl& function) const;

  /// The first error that kept host code from calling a template of the user's; empty if none did.
  const std::string& lost_instances() const { return lost_instances_; }

 private:
  void examine(clang::Decl& declaration);
  void examine_function(clang::FunctionDecl& function);
  void examine_statement(clang::Stmt* statement, const clang::FunctionDecl& function);
  void examine_type(clang::QualType type, clang::SourceLocation place,
                    const clang::FunctionDecl& function);
  void check_for_lost_instances(const clang::FunctionDecl& function, const std::string& error);

  Messages& messages_;
  LibraryNames& library_names_;
  LibrarySizes library_sizes_;
  llvm::DenseMap<const clang::FunctionDecl*, Obstacle> obstacles_;  ///< By canonical declaration.
  llvm::DenseMap<const clang::FunctionDecl*, std::string>
      errors_;  ///< Likewise: the first in each.
  llvm::DenseSet<const clang::Decl*> examined_;
  std::vector<clang::SourceLocation> launches_;
  std::string lost_instances_;
};

}  // namespace kp::cpu_compiler
