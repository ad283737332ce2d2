#pragma once

// Running a real program. It reads headers in processes of its own, so they cannot be watched as
// NVRTC's are. The host compiler lists those that it read, and the folders that it searches.

#include "record/model/tool.hpp"
#include "system/process.hpp"

namespace kp::record {

class ProgramRun {
 public:
  /// The call's inputs must be on disk under their names, and it must outlive the run.
  ProgramRun(fs::path program, const Call& call) : program_(std::move(program)), call_(call) {}

  /// A name in a folder that lasts as long as the run.
  fs::path scratch_file(const std::string& name) const { return scratch_.path() / name; }
  /// Where the arguments should have the host compiler write its make rules.
  fs::path rules_file() const { return scratch_file("rules"); }

  /// Runs the program. What it writes to `product`, if that is not empty, is kept under `label`.
  Compilation execute(std::vector<std::string> arguments, const fs::path& product,
                      const char* label) const;

  /// Sorts out which of the headers that `compilation` read come with the compiler. `query` makes
  /// the program print its own folders, as `gcc -E -v` does. If that fails there are none, and so
  /// every header is compared.
  void find_implicit_folders(std::vector<std::string> query, Compilation& compilation) const;

 private:
  Environment environment_for(const Call& call) const;
  Accesses headers_in_rules(std::string_view rules) const;
  std::vector<SearchFolder> read_folder_list(std::string_view log) const;

  fs::path program_;
  const Call& call_;
  TemporaryFolder scratch_;
};

/// The input name that stands for standard input.
inline constexpr const char* standard_input_name = "-";

}  // namespace kp::record
