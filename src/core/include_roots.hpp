#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/job.hpp"

namespace kp {

/// The folders in which a compile finds headers, under names that are the same on every machine:
/// `<source0>` for the first input's folder, `<include0>` for the first -I, `<isystem0>` for the
/// first -isystem, `<system0>` for the first of the toolkit's, and `<nvcc>` for the toolkit that
/// has nvcc. Compilers see only these names, so no real path gets into code through `__FILE__`, or
/// into a cache's manifest, and a project can move.
class IncludeRoots {
 public:
  explicit IncludeRoots(const Job& job);

  static constexpr std::string_view nvcc_root = "<nvcc>";
  static std::string source_root(std::size_t input);
  /// The names of the -I folders, the -isystem folders and the toolkit's, in the order of
  /// searching.
  const std::vector<std::string>& search_path() const { return search_path_; }

  /// Whether a path is within one of the toolkit's folders on the search path.
  static bool is_in_toolkit(std::string_view portable_path);

  /// "<include0>/a.h" for "/<include0>/a.h", which is how NVIDIA's compilers are given it: they
  /// put the working folder before a path that is not absolute. Other paths stay as they are.
  static std::string_view without_slash(std::string_view path);

  /// The real path for "<include0>/a.h". An absolute path stands for itself. Any other path, and
  /// one under a source that has no folder, gives an empty one.
  fs::path resolve(std::string_view portable_path) const;

  /// `text` with real folders in place of their names, for messages.
  std::string reveal(std::string text) const;

 private:
  struct Root {
    std::string name;
    fs::path folder;
  };

  std::vector<Root> roots_;
  std::vector<std::string> search_path_;
};

}  // namespace kp
