#include "cpu_compiler/frontend/parse.hpp"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/Stack.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>

#include "core/text.hpp"
#include "cpu_compiler/frontend/declarations.hpp"
#include "cpu_compiler/frontend/dialect.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr std::string_view expression_file = "<name expression>";

// clang-format off
constexpr const char* fixed_arguments[] = {
    "/usr/bin/clang++", "--no-default-config", "-x", "cuda", "--cuda-device-only",
    // Nothing of NVIDIA's is used, or even looked for.
    "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
    // Clang's own headers are among ours, so they need not be installed.
    "-nobuiltininc",
    // __CUDA_ARCH__ is 800: all but clusters and bulk copies, which a CPU would refuse anyway.
    "--cuda-gpu-arch=sm_80", "--cuda-feature=+ptx85", "-fuse-cuid=none",
    // No pass runs here. The level only makes the IR fit for optimising.
    "-O2", "-gline-tables-only", "-fdebug-compilation-dir=.",
    // What kernels get away with under NVIDIA's compiler.
    "-fno-strict-aliasing", "-fno-strict-return", "-fno-strict-float-cast-overflow",
    "-Xclang", "-fcuda-allow-variadic-functions",
    "-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal",
    "-Wno-undefined-internal", "-Wno-enum-constexpr-conversion", "-Wno-error=return-mismatch",
    "-Wno-unknown-attributes", "-Wno-unknown-cuda-version", "-Wno-unused-command-line-argument",
    // The same inputs give the same bytes.
    "-Xclang", "-source-date-epoch", "-Xclang", "0",
    "-fno-color-diagnostics", "-include", "kernelpack/prelude.h",
};
// clang-format on

std::vector<std::string> clang_arguments(const Options& options, const HeaderFiles& files) {
  std::vector<std::string> arguments(std::begin(fixed_arguments), std::end(fixed_arguments));
  const std::string standard = options.standard.value_or("c++17");
  arguments.push_back("-std=" + std::max<std::string>(standard, "c++14"));
  arguments.emplace_back(options.fmad.value_or(true) ? "-ffp-contract=fast" : "-ffp-contract=off");
  if (options.debug) {
    arguments.insert(arguments.end(), {"-g", "--cuda-noopt-device-debug", "-D__CUDACC_DEBUG__"});
  }
  if (options.disable_warnings) {
    arguments.emplace_back("-w");
  }
  for (const std::string& folder : files.user_folders()) {
    arguments.push_back("-I" + folder);
  }
  for (const std::string& folder : files.system_folders()) {
    arguments.push_back("-isystem" + folder);
  }
  return arguments;
}

std::string one_line(std::string text, std::string_view what) {
  if (text.find_first_of("\r\n") != std::string::npos || text.ends_with('\\')) {
    fail(ErrorKind::invalid_argument, "The {} {:?} does not fit on one line.", what, text);
  }
  return text;
}

std::string string_literal(std::string_view text) {
  std::string literal;
  llvm::raw_string_ostream(literal).write_escaped(text);
  return '"' + literal + '"';
}

/// The user's macros follow the prelude, so that they may have any name that the prelude uses.
std::string preamble(const Options& options) {
  std::string text = "#line 1 \"<command line>\"\n";
  for (const std::string& define : options.defines) {
    const std::size_t equals = define.find('=');
    text += formatted("#define {} {}\n", one_line(define, "macro").substr(0, equals),
                      equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  for (const std::string& name : options.undefines) {
    text += formatted("#undef {}\n", one_line(name, "macro"));
  }
  text += "#include <kernelpack/assert.h>\n";
  for (const std::string& header : options.pre_includes) {
    text += formatted("#include \"{}\"\n", one_line(header, "header name"));
  }
  return text;
}

std::string main_text(const Source& source, const Options& options,
                      std::span<const std::string> name_expressions) {
  std::string text = formatted("{}#line 1 {}\n{}\n", preamble(options), string_literal(source.name),
                               without_byte_order_mark(source.code));
  if (!name_expressions.empty()) {
    text += formatted("\n#line 1 {}\n", string_literal(expression_file));
  }
  for (const auto& [index, expression] : llvm::enumerate(name_expressions)) {
    text += formatted("constexpr auto {}{} = {};\n", name_expression_prefix, index,
                      one_line(expression, "name expression"));
  }
  return text;
}

/// Prints Clang's messages to a unit's log, and reads a little more into two kinds of them.
class Messages : public clang::TextDiagnosticPrinter {
 public:
  Messages(llvm::raw_ostream& log, clang::DiagnosticOptions* options, Unit& unit,
           std::span<const std::string> name_expressions)
      : TextDiagnosticPrinter(log, options),
        log_(log),
        unit_(unit),
        expressions_(name_expressions) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& message) override {
    TextDiagnosticPrinter::HandleDiagnostic(level, message);
    if (level >= clang::DiagnosticsEngine::Error && message.getLocation().isValid()) {
      const clang::PresumedLoc place =
          message.getSourceManager().getPresumedLoc(message.getLocation());
      last_error_ = formatted("{}:{}", place.getFilename(), place.getLine());
      if (place.getFilename() == expression_file && place.getLine() <= expressions_.size()) {
        unit_.bad_expressions.insert(expressions_[place.getLine() - 1]);
      }
    }
    if (calls_kernel(message)) {
      log_ << last_error_ << ": the CPU target does not support launches from the device\n";
    }
  }

 private:
  static bool calls_kernel(const clang::Diagnostic& message) {
    const auto is_kernel = [&](unsigned argument) {
      return message.getRawArg(argument) ==
             static_cast<std::uint64_t>(clang::CUDAFunctionTarget::Global);
    };
    return (message.getID() == clang::diag::note_ovl_candidate_bad_target && is_kernel(3)) ||
           (message.getID() == clang::diag::err_ref_bad_target && is_kernel(0));
  }

  llvm::raw_ostream& log_;
  Unit& unit_;
  std::span<const std::string> expressions_;
  std::string last_error_;
};

class ParseAction : public clang::ASTFrontendAction {
 public:
  ParseAction(const Options& options, std::span<const std::string> name_expressions,
              llvm::LLVMContext& context, Unit& unit)
      : options_(options), expressions_(name_expressions), context_(context), unit_(unit) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    adopt_nvidia_dialect(compiler, options_);
    return make_unit_builder(compiler, options_, expressions_, context_, unit_);
  }

 private:
  const Options& options_;
  std::span<const std::string> expressions_;
  llvm::LLVMContext& context_;
  Unit& unit_;
};

/// Clang's driver knows where this machine keeps its standard headers.
std::shared_ptr<clang::CompilerInvocation> make_invocation(const std::vector<std::string>& words) {
  std::vector<const char*> arguments;
  arguments.reserve(words.size());
  for (const std::string& word : words) {
    arguments.push_back(word.c_str());
  }
  std::shared_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(arguments);
  if (!invocation) {
    fail(ErrorKind::compile, "Clang does not accept the arguments {}.", join(words, " "));
  }
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getFrontendOpts().SkipFunctionBodies = true;
  return invocation;
}

}  // namespace

Unit parse(const Request& request, std::size_t input, std::span<const std::string> name_expressions,
           HeaderFiles& files, llvm::LLVMContext& context) {
  clang::noteBottomOfStack();
  const Source& source = request.inputs[input];
  std::vector<std::string> arguments = clang_arguments(request.options, files);
  arguments.push_back(
      files.set_main_file(input, main_text(source, request.options, name_expressions)));

  Unit unit{.name = source.name};
  llvm::raw_string_ostream log(unit.log);
  clang::CompilerInstance compiler;
  compiler.setInvocation(make_invocation(arguments));
  compiler.createDiagnostics(
      new Messages(log, &compiler.getDiagnosticOpts(), unit, name_expressions));
  compiler.setVerboseOutputStream(llvm::nulls());
  compiler.createFileManager(&files);
  ParseAction action(request.options, name_expressions, context, unit);
  if (!compiler.ExecuteAction(action)) {
    unit.module.reset();
  }
  unit.log = files.roots().reveal(unit.log);
  return unit;
}

}  // namespace kp::cpu_compiler
