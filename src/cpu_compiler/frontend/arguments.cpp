#include "cpu_compiler/frontend/arguments.hpp"

#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

#include "core/program_parts.hpp"
#include "cpu_compiler/frontend/declarations.hpp"
#include "cpu_compiler/host/host_object.hpp"
#include "system/text.hpp"
#include "toolchain/source_tokens.hpp"

namespace kp::cpu_compiler {
namespace {

/// The standard headers that nvcc's own include, so that every source has them, and those that
/// come with its most common ones, such as cuda_fp16.h.
constexpr std::string_view implicit_headers =
    "cuda_runtime.h assert.h cmath cstdint cstdlib cstring ctype.h limits.h math.h new stddef.h "
    "stdio.h stdlib.h "
    "string.h time.h type_traits utility";

// clang-format off
constexpr const char* common_arguments[] = {
    "/usr/bin/clang++", "--no-default-config", "-x", "cuda",
    // Nothing of NVIDIA's is used, or even looked for.
    "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
    // Clang's own headers are among ours, so they need not be installed.
    "-nobuiltininc",
    // __CUDA_ARCH__ is 800: all but clusters and bulk copies, which a CPU would refuse anyway.
    "--cuda-gpu-arch=sm_80", "-fuse-cuid=none",
    // What sources get away with under NVIDIA's compiler.
    // A variable that only lane 0 has set is often passed to a shuffle.
    "-Xclang", "-no-enable-noundef-analysis",
    "-fno-strict-return", "-Xclang", "-fcuda-allow-variadic-functions",
    "-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal",
    "-Wno-undefined-internal", "-Wno-enum-constexpr-conversion", "-Wno-error=return-mismatch",
    "-Wno-unknown-attributes", "-Wno-unknown-cuda-version", "-Wno-unused-command-line-argument",
    "-Wno-missing-template-arg-list-after-template-kw", "-Wno-invalid-constexpr",
    "-Wno-gnu-zero-variadic-macro-arguments", "-Wno-implicit-const-int-float-conversion",
    "-Wno-vla-cxx-extension",
    "-fno-color-diagnostics", "-include", "kernelpack/prelude.h",
};

constexpr const char* device_arguments[] = {
    "--cuda-device-only", "--cuda-feature=+ptx85",
    // No pass runs here. The level only makes the IR fit for optimising.
    "-O2", "-gline-tables-only", "-fdebug-compilation-dir=.",
    // With them, a `return` from a scope shares a path with the threads that stay.
    "-Xclang", "-disable-lifetime-markers",
    "-fno-strict-aliasing", "-fno-strict-float-cast-overflow",
    "-U__SIZEOF_LONG_DOUBLE__", "-D__SIZEOF_LONG_DOUBLE__=16",
    // Host code may have any number of errors, and a guess at what it meant could name a kernel.
    "-ferror-limit=0", "-fno-spell-checking",
    // The same inputs give the same bytes.
    "-Xclang", "-source-date-epoch", "-Xclang", "0",
};

constexpr const char* host_arguments[] = {
    "--cuda-host-only",
    // Stubs then call cudaLaunchKernel.
    "-Xclang", "-target-sdk-version=12.0",
    // Clang lists kernels and variables only if it has a file to embed. That is taken out again.
    "-Xclang", "-fcuda-include-gpubinary", "-Xclang", "<kernelpack>/include/kernelpack/assert.h",
    // Signed overflow is undefined, but old hashes and generators of random numbers count on GCC's
    // leaving it alone.
    "-fwrapv",
    // GCC's other ways.
    "-fno-finite-loops", "-fsized-deallocation", "-fno-addrsig", "-Wno-dangling-else",
    "-Wno-parentheses", "-Wno-switch", "-Wno-unused-value",
    "-Wno-undefined-inline", "-Wno-ignored-optimization-argument",
};
// clang-format on

/// A Clang that was built for one vendor's system may look only for that vendor's GCC.
std::string host_triple() {
  llvm::Triple triple(llvm::sys::getDefaultTargetTriple());
  triple.setVendor(llvm::Triple::UnknownVendor);
  return triple.str();
}

void add_device_arguments(std::vector<std::string>& arguments, const Options& options,
                          const Reading& reading) {
  llvm::append_range(arguments, device_arguments);
  arguments.emplace_back(options.fmad.value_or(true) ? "-ffp-contract=fast" : "-ffp-contract=off");
  if (options.debug) {
    arguments.insert(arguments.end(), {"-g", "--cuda-noopt-device-debug"});
  }
  if (reading.launches_from_device) {
    arguments.emplace_back("-D__KP_LAUNCHES_FROM_DEVICE");
  }
}

std::string one_line(std::string text, std::string_view what) {
  if (text.find_first_of("\r\n") != std::string::npos || text.ends_with('\\')) {
    fail(ErrorKind::invalid_argument, "The {} {:?} does not fit on one line.", what, text);
  }
  return text;
}

/// The user's macros follow the prelude, so that they may have any name that the prelude uses.
std::string preamble(const Options& options, Preamble kind) {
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
  if (kind == Preamble::names) {
    text += implicit_names();
  } else if (kind == Preamble::headers) {
    for (const std::string_view header : split(implicit_headers, ' ')) {
      text += formatted("#include <{}>\n", header);
    }
    text += options.extended_lambda ? "#include <functional>\n" : "";
  }
  for (const std::string& header : options.pre_includes) {
    text += formatted("#include \"{}\"\n", one_line(header, "header name"));
  }
  return text;
}

}  // namespace

std::vector<std::string> clang_arguments(const Job& job, const Reading& reading,
                                         const HeaderFiles& files, std::string& log) {
  const Options& options = job.request.options;
  std::vector<std::string> arguments(std::begin(common_arguments), std::end(common_arguments));
  arguments.push_back("--target=" + host_triple());
  if (job.host) {
    llvm::append_range(arguments, host_arguments);
    llvm::append_range(arguments, flags_for_clang(job.host->flags, log));
    for (const auto& [name, folder] : files.real_folders()) {
      arguments.push_back(formatted("-ffile-prefix-map={}={}", name, folder.native()));
    }
  } else {
    add_device_arguments(arguments, options, reading);
  }

  const bool is_program = program::is_part(options);
  if (options.standard) {
    arguments.push_back("-std=" + std::max<std::string>(*options.standard, "c++14"));
  } else {
    arguments.emplace_back(is_program ? "-std=gnu++17" : "-std=c++17");
  }
  if (is_program) {
    arguments.push_back(formatted("-D{}", program::macro));
  } else {
    // A kernel means the same wherever it is built. A program's types must be its C library's.
    arguments.insert(arguments.end(), {"-fsigned-char", "-Xclang", "-fsigned-wchar"});
  }
  if (is_program && options.relocatable) {
    arguments.emplace_back("-D__CUDACC_RDC__");
  }
  if (options.debug) {
    arguments.emplace_back("-D__CUDACC_DEBUG__");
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
  // /usr/include is still searched, last, for other libraries' headers.
  if (files.uses_own_standard_headers()) {
    arguments.emplace_back("-nostdinc++");
  }
  return arguments;
}

std::string main_text(const Source& source, const Options& options, Preamble kind,
                      std::span<const std::string> name_expressions) {
  std::string text = formatted("{}#line 1 {}\n{}\n", preamble(options, kind),
                               string_literal(source.name), without_byte_order_mark(source.code));
  if (!name_expressions.empty()) {
    text += formatted("\n#line 1 {}\n", string_literal(expression_file));
  }
  for (const auto& [index, expression] : llvm::enumerate(name_expressions)) {
    text += formatted("constexpr auto {}{} = {};\n", name_expression_prefix, index,
                      one_line(expression, "name expression"));
  }
  return text;
}

}  // namespace kp::cpu_compiler
