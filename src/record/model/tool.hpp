#pragma once

// All that differs between the compilers that can be recorded. Each has a file in tools/, which
// fills in a `Tool`, and a row in tools/table.cpp for each file name that it goes by.

#include <optional>
#include <span>

#include "record/model/command_line.hpp"
#include "record/model/identity.hpp"
#include "record/model/include_trace.hpp"
#include "toolchain/toolkit.hpp"

namespace kp::record {

/// What a real compiler did.
struct Compilation {
  Reply reply;
  FilesRead files;
  /// Why it would be wrong to replay this, if it would.
  std::string unrepeatable;
};

/// What `-MD` and its like ask for.
struct MakeRules {
  fs::path file;       ///< Empty for standard output.
  std::string target;  ///< As it is to be written.
  bool has_phony_targets = false;
};

/// A program's command line, as a call and the files that its reply goes to.
struct Invocation {
  Call call;
  const char* product = nullptr;  ///< The label of the output that is handed over, if one is.
  fs::path output_file;           ///< Empty for standard output.
  bool is_executable = false;
  std::optional<MakeRules> rules;

  std::string obstacle;  ///< Why it cannot be recorded, if it cannot.
  /// It asks what is installed here, or is a step of a compiler that is left alone.
  bool is_local = false;
};

struct Tool {
  std::string_view title;
  /// For people: what a call of it is, and how a miss says that it had other inputs.
  std::string_view work = "compile";
  std::string_view other_inputs = "the source differs";
  /// Where to look for the real one, if the application does not show that.
  std::optional<ToolkitPart> part;

  // How a call is identified. Packs hold the keys, so a released tool's never change.

  /// The options that are understood, if they are not spelled as NVIDIA's are.
  std::span<const Spelling> spellings;
  /// Whether "-Ia,b" names two folders.
  bool takes_lists = false;
  std::string (*digest_input)(std::string_view content) = content_digest;
  /// Adds what counts of the inputs to the key, and notes in the identity what is compared apart.
  void (*hash_inputs)(const Call&, const FindProduct&, Hasher&, Identity&) = hash_sources;
  /// Whether a call of a toolkit's program gives code for the host as well as for a GPU.
  bool (*makes_host_code)(const Call&) = [](const Call&) { return false; };
  /// What comes before a kernel's name in the first input, for the label.
  std::string_view kernel_marker = "__global__";

  // How its headers are followed. Both are null if it reads none.

  SearchPath (*search_path)(const Call&) = nullptr;
  IncludeTrace (*trace_includes)(const Call&, const FilesRead&) = nullptr;

  // How it is run, given the file of the real one.

  Compilation (*run)(const fs::path& real, const Call&) = nullptr;
  /// For a library: asks it all that can be asked without compiling.
  Facts (*survey)(const fs::path& real) = nullptr;
  /// For a program, whose inputs are files: what its arguments ask for. That is one invocation,
  /// or one for each source if each gives a file of its own.
  std::vector<Invocation> (*read_arguments)(const Compiler&,
                                            const std::vector<std::string>&) = nullptr;
  /// The ways to ask a program for its version, whose answers every recording of it has.
  std::span<const std::string_view> version_queries;

  // How it is retargeted and replayed.

  /// Makes a call that names one target ask for another. Throws if that cannot be had.
  void (*retarget)(Call&, Target) = replace_target;
  /// Whether a compile to a cubin also gives the PTX that it went through.
  bool gives_ptx_with_cubin = false;
  /// Whether a program's call that names no target has that of the code among its inputs.
  bool takes_target_from_inputs = false;
  /// Whether it is one of the host's programs, and not of a CUDA toolkit.
  bool is_of_host = false;
  /// The status of a compile that failed, which a miss has too.
  int failure_status = 1;

  bool is_program() const { return read_arguments != nullptr; }
};

/// A file that has a stand-in.
struct Compiler {
  std::string_view file_name;
  const Tool* tool = nullptr;
};

/// A tool's versions are listed from the oldest to the newest.
std::span<const Compiler> compilers();
/// Null if no compiler has that file name.
const Compiler* find_compiler(std::string_view file_name);
/// Throws instead.
const Compiler& compiler_named(std::string_view file_name);
/// The program that is installed under that name, as g++ may be as "g++-12". Null if none is.
const Compiler* find_program(const std::string& file_name);

}  // namespace kp::record
