#pragma once

// Makes searches for headers as the compiler did, and notes how each went.

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "record/model/include_trace.hpp"

namespace kp::record {

/// What the compiler showed of its work.
struct Evidence {
  /// Whether it has each path that was tried, as it was spelled, and not only the files read.
  bool is_complete = false;
  Accesses accesses;

  /// The spelling by which `accesses` would know a file.
  fs::path key_of(const fs::path& path) const;
  bool shows(const fs::path& path) const { return accesses.contains(key_of(path)); }

  /// What `key_of` has found, as thousands of headers lie in a few folders.
  mutable std::unordered_map<std::string, fs::path> real_paths;
};

/// A file, or the command line, that asks for a header.
struct Includer {
  std::uint32_t place = 0;
  bool is_implicit = false;  ///< It comes with the compiler.

  friend auto operator<=>(const Includer&, const Includer&) = default;
};

struct Question {
  Includer includer;
  IncludeForm form = IncludeForm::quoted;
  std::string name;

  friend auto operator<=>(const Question&, const Question&) = default;
};

/// A header that a search found, whose own lines are still to be followed.
struct UnreadHeader {
  Includer includer;
  fs::path file;
  std::string digest;
};

class SearchLog {
 public:
  SearchLog(SearchPath path, Evidence evidence);

  const SearchPath& path() const { return path_; }
  const Evidence& evidence() const { return evidence_; }
  const Standpoint& standpoint(Includer includer) const { return standpoints_.at(includer.place); }

  /// Notes a search, unless the evidence shows that the compiler did not make it.
  void ask(Question question, bool only_asks);
  /// Whether that search would find `file`, or look for it in vain.
  bool would_reach(const Question& question, const fs::path& file) const;
  bool has_reached(const fs::path& file) const { return reached_.contains(evidence_.key_of(file)); }
  std::size_t size() const { return trace_.searches.size(); }

  std::optional<UnreadHeader> take_unread();
  IncludeTrace finish();

 private:
  /// How a search goes.
  struct Route {
    std::vector<fs::path> missed;  ///< Without those in implicit folders.
    fs::path found;                ///< Empty if there is no such header.
    std::string digest;
    /// Nothing if the header lay beside its includer, or has a full path.
    std::optional<std::size_t> folder;
  };

  using Stop = std::pair<fs::path, std::optional<std::size_t>>;

  std::vector<Stop> stops_of(const Question& question) const;
  std::optional<Route> walk(const Question& question) const;
  void note_search(const Question& question, const Route& way);
  std::uint32_t enter_header(const Route& way, bool is_implicit);

  const SearchPath path_;
  const Evidence evidence_;
  IncludeTrace trace_;

  std::map<std::uint32_t, Standpoint> standpoints_;                   // By place.
  std::map<std::pair<fs::path, std::size_t>, std::uint32_t> places_;  // By standpoint.
  std::set<std::pair<std::uint32_t, fs::path>> entered_;              // Places and file names.
  std::deque<UnreadHeader> unread_;
  std::set<Question> asked_;
  std::set<fs::path> reached_;
};

}  // namespace kp::record
