// Clang's messages: which of them count, and what they say about how to read the source.
#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>

#include "cpu_compiler/frontend/parse.hpp"

namespace kp::cpu_compiler {

/// Where name expressions stand, a line each.
inline constexpr std::string_view expression_file = "<name expression>";

/// Why a function cannot be compiled.
struct Obstacle {
  clang::SourceLocation place;
  std::string what;       ///< It follows "the CPU target does not support".
  bool is_vague = false;  ///< It is only an error's text, and a better name for it may be found.
};

/// Writes a unit's log. An error in a function that no kernel need reach is excused: host code is
/// read without the headers that it was written for, and only for the kernels that it names.
class Messages : public clang::DiagnosticConsumer {
 public:
  struct Excuse {
    clang::FunctionDecl* function;  ///< Null if none is the worse for it.
    Obstacle obstacle;
    std::string error;             ///< "k.cu:12: no member named 'x'".
    bool drops_statement = false;  ///< Clang keeps nothing of the statement that it is in.
  };

  Messages(clang::CompilerInstance& compiler, const Reading& reading, Unit& unit,
           std::span<const std::string> name_expressions);

  void BeginSourceFile(const clang::LangOptions& language,
                       const clang::Preprocessor* preprocessor) override;
  void EndSourceFile() override;
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& message) override;

  /// The errors that were excused since the last call. If there have been no others, Clang is made
  /// to forget them, so that it goes on to generate code.
  std::vector<Excuse> take_excuses();

 private:
  /// An error or warning, with its notes.
  struct Message {
    bool is_error = false;
    bool is_fatal = false;
    bool is_dropped = false;
    bool drops_statement = false;
    bool mixes_spaces = false;
    bool launches_kernel = false;
    clang::FunctionDecl* function = nullptr;
    clang::SourceLocation place;
    std::string summary;
  };

  void begin(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& message);
  void note_omission(const clang::Diagnostic& message);
  void end_message();

  clang::CompilerInstance& compiler_;
  const Reading& reading_;
  Unit& unit_;
  std::span<const std::string> expressions_;
  std::string text_;
  llvm::raw_string_ostream stream_{text_};
  clang::TextDiagnosticPrinter printer_;
  std::optional<Message> current_;
  std::vector<Excuse> excuses_;
};

}  // namespace kp::cpu_compiler
