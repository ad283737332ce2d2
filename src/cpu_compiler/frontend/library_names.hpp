// Stand-ins for the names of the host's libraries, such as cuBLAS, whose headers are not ours to
// read.
#pragma once

#include <clang/Lex/Token.h>
#include <clang/Sema/ExternalSemaSource.h>

#include <map>
#include <string>

namespace kp::cpu_compiler {

/// Answers for a name that nothing has declared, if it begins as some library's names do. A type
/// becomes a `__kp::LibraryType` of its own, and a function or constant a variable of that kind.
class LibraryNames : public clang::ExternalSemaSource {
 public:
  void InitializeSema(clang::Sema& sema) override { sema_ = &sema; }
  bool LookupUnqualified(clang::LookupResult& result, clang::Scope* scope) override;

  /// Sees each token before the parser does, since Clang does not ask about `::name`.
  void watch(const clang::Token& token);

  bool empty() const { return stand_ins_.empty(); }

  /// "cuBLAS (cublasSgemm)" for a stand-in, and for a type that has one in it. Otherwise empty.
  std::string describe(const clang::Decl* declaration) const;
  std::string describe(clang::QualType type);

 private:
  clang::NamedDecl* stand_in(clang::IdentifierInfo& name, clang::SourceLocation place);
  clang::QualType library_type(std::size_t number, clang::SourceLocation place);

  clang::Sema* sema_ = nullptr;
  std::map<std::pair<const clang::IdentifierInfo*, bool>, clang::NamedDecl*> stand_ins_;
  /// For each stand-in, and for each class that has been looked into.
  std::map<const clang::Decl*, std::string> descriptions_;
  clang::tok::TokenKind last_kind_ = clang::tok::unknown;
  bool at_global_scope_ = false;
};

}  // namespace kp::cpu_compiler
