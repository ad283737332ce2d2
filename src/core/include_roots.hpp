#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/file.hpp"
#include "kernelpack/request.hpp"

namespace kp {

/// The folders in which a compile finds headers, under names that are the same on every machine:
/// `<source0>` for the first input's folder, `<include0>` for the first -I, `<system0>` for the
/// first of the toolkit's. Compilers see only these names, so no real path gets into code through
/// `__FILE__`, or into a cache's manifest, and a project can move.
class IncludeRoots {
 public:
  IncludeRoots(const Request& request, const std::vector<fs::path>& system_folders);

  static std::string source_root(std::size_t input);
  /// The names of the -I folders and then of the system's, in the order of searching.
  const std::vector<std::string>& search_path() const { return search_path_; }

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
