#pragma once

// One call of a compiler by an application, and what came of it.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "system/file.hpp"

namespace kp::record {

struct Compiler;
struct Tool;

/// The library that relocatable device code is linked with. NVIDIA allows shipping it.
inline constexpr const char* device_runtime = "libcudadevrt.a";
/// The same goes for the device's mathematical library, which Inductor may hand to Triton.
inline constexpr const char* libdevice = "libdevice.10.bc";

/// Which call it was. The values are stored.
enum class Step : std::uint8_t {
  compile = 0,
  verify = 1,  ///< NVVM's check of its modules.
  create = 2,  ///< nvJitLink read its options. Recorded only if that failed.
  add = 3,     ///< nvJitLink read the last input. Likewise.
};

/// "compile", "verify", "create" or "add".
std::string_view name_of(Step step);

/// The values of `Input::kind`, which for a link is nvJitLink's number and for a program's file an
/// extension.
namespace input_kind {
inline constexpr const char* source = "source";
inline constexpr const char* header = "header";
inline constexpr const char* module = "module";
inline constexpr const char* lazy_module = "lazy module";
/// One whose path goes into a program's output, as that of `-rpath` does. It has no content.
inline constexpr const char* folder = "folder";
}  // namespace input_kind

struct Input {
  std::string kind;
  std::string name;
  std::string content;
  std::string digest;  ///< Of what matters in the content.
};

struct Call {
  const Compiler* compiler = nullptr;
  Step step = Step::compile;
  std::string name;  ///< The program's name, or the path of its source file.
  std::vector<std::string> options;
  std::vector<Input> inputs;
  std::vector<std::string> expressions;  ///< Name expressions, sorted.
  fs::path working_folder;
  /// For a program, the values of `header_variables`. One that is not set is empty.
  std::map<std::string, std::string> variables;

  const Tool& tool() const;
  void add_input(std::string kind, std::string input_name, std::string content);
};

/// The keys of `Reply::outputs`. They are stored.
namespace output {
inline constexpr const char* ptx = "ptx";
inline constexpr const char* cubin = "cubin";
inline constexpr const char* ltoir = "ltoir";
inline constexpr const char* optix_ir = "optixir";
inline constexpr const char* tile_ir = "tileir";
inline constexpr const char* file = "file";  ///< Any other file that a program makes.
inline constexpr const char* preprocessed = "preprocessed";
inline constexpr const char* precompiled = "precompiled";  ///< A header. It is never stored.
inline constexpr const char* log = "log";                  ///< A program's standard error.
inline constexpr const char* info =
    "info";  ///< nvJitLink's second log; a program's standard output.
}  // namespace output

inline bool is_log_label(std::string_view label) {
  return label == output::log || label == output::info;
}

struct Reply {
  int status = 0;  ///< In the compiler's own codes.
  std::map<std::string, std::string> outputs;
  std::map<std::string, std::string> lowered_names;
  std::string lineage;  ///< Of the recording that it was read from, if it was.
  /// For make rules: the headers here that it depends on, without the compiler's own.
  std::vector<std::string> headers;

  /// Empty if there is no such output.
  std::string_view output(const char* label) const;
};

/// A library's answers to queries that need no program, such as "version".
using Facts = std::map<std::string, std::string>;

/// A digest of `content` that is blind to line endings if it is text.
std::string content_digest(std::string_view content);
/// The same, also blind to the blanks around PTX, which clients trim as they please.
std::string code_digest(std::string_view code);

std::string with_unix_line_endings(std::string_view text);

/// How the files begin that a replay provides to be found but never compiled.
inline constexpr std::string_view placeholder_start = "#error kernelpack placeholder";

/// Whether `content` is one of those.
bool is_placeholder(std::string_view content);

}  // namespace kp::record
