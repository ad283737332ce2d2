#pragma once

// The headers on disk that a compile depended on, in a form that survives a move to other folders.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/file.hpp"

namespace kp::record {

/// The files that a compiler tried to read, and whether each was there.
using Accesses = std::map<fs::path, bool>;

/// What a compile found under one name in its search folders, as digests in their order.
struct HeaderUse {
  std::string name;
  std::vector<std::string> used;
  /// Files of that name which it passed over, as an include in quotes does for a neighbour.
  std::vector<std::string> ignored;
  /// It looked in vain past the last that it used, so any further file of that name is a change.
  bool exhaustive = false;
};

/// A header that was read: under which search folder, by what name, with what digest.
struct HeaderPlace {
  std::size_t folder = 0;
  std::string name;  ///< Absolute, for a header under none.
  std::string digest;
};

struct HeaderSurvey {
  std::vector<HeaderUse> uses;
  std::vector<HeaderPlace> places;
};

HeaderSurvey survey_headers(const Accesses& accesses, const std::vector<fs::path>& folders);

/// Whether two compiles read different files under one name.
bool headers_conflict(const std::vector<HeaderUse>& left, const std::vector<HeaderUse>& right);

/// Nothing if there is no such file, or only a placeholder.
std::optional<std::string> header_digest(const fs::path& path);

/// Compares recorded headers with those in the search folders of a new request.
class HeaderCheck {
 public:
  explicit HeaderCheck(const std::vector<fs::path>& folders);

  /// A file that would make the compile come out differently. An absent header is no such file.
  std::optional<fs::path> find_change(const std::vector<HeaderUse>& uses);

  /// Whether every header that was read is here, changed or not.
  bool finds_all(const std::vector<HeaderUse>& uses);

 private:
  /// Held open, since walking long paths to a hundred headers is most of what a hit costs.
  struct Folder {
    std::string prefix;
    Descriptor descriptor;
  };

  const std::vector<const Folder*>& folders_that_may_hold(const std::string& name);

  std::vector<Folder> folders_;
  Folder no_folder_;  // For absolute names.
  std::map<std::string, std::vector<const Folder*>> by_first_part_;
};

/// Digests of the ends of the folders' paths. When two recordings differ only in headers, and those
/// are absent, the one whose folders were named most like the request's is meant.
std::vector<std::string> folder_marks(const std::vector<fs::path>& folders);

}  // namespace kp::record
