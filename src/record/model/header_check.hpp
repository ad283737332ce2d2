#pragma once

// Compares a recording's headers with those that a new call would find.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "record/model/recording.hpp"

namespace kp::record {

class HeaderCheck {
 public:
  /// `call` must outlive the check.
  explicit HeaderCheck(const Call& call) : call_(call) {}

  /// A file that would make the compile come out differently. An absent header is no such file.
  std::optional<fs::path> find_change(const Manifest& manifest);

  /// Whether every header that was read is here, changed or not.
  bool finds_all(const Manifest& manifest);

  /// The headers that the checks so far have found to be as recorded. Some may be listed twice.
  const std::vector<std::string>& confirmed() const { return confirmed_; }

 private:
  struct Found {
    std::string path;
    std::string digest;
    std::size_t next = 0;  ///< As in `Standpoint`.
  };

  /// Held open, since walking long paths to a hundred headers is most of what a hit costs.
  class Folder {
   public:
    explicit Folder(const fs::path& path) : prefix_((path / "").native()), folder_(path) {}

    /// Tells apart real folders, however they are spelled. Nothing if this one is absent.
    std::optional<FileIdentity> identity() const;

    std::optional<Found> find(const std::string& name);

   private:
    std::string prefix_;
    OpenFolder folder_;
    std::map<std::string, bool, std::less<>> has_subfolder_;
  };

  /// What came of making a recording's searches again.
  struct Retrace {
    std::optional<fs::path> change;
    /// The file names of the headers that were found as recorded, by their digests.
    std::unordered_map<std::string_view, std::set<std::string_view>> confirmed;
    std::set<std::uint32_t> places;  ///< Those whose searches were made.
  };

  Folder& open(const fs::path& path);
  const SearchPath& path();
  std::optional<Found> search_again(const HeaderSearch& search, const Standpoint& from,
                                    Folder& beside);
  Retrace retrace(const std::vector<HeaderSearch>& searches);
  std::optional<fs::path> find_newcomer(const std::vector<HeaderSearch>& searches,
                                        const Retrace& retraced);

  void read_ahead(const Manifest& manifest);
  std::vector<Folder*> folders_for(const Manifest& manifest);
  std::optional<fs::path> find_change_by_name(const HeaderUse& use,
                                              const std::vector<Folder*>& folders);

  const Call& call_;
  std::optional<SearchPath> path_;
  std::vector<Folder*> searched_;  // Those of `path_`.
  std::map<std::string, Folder> open_;
  std::vector<std::string> confirmed_;
};

}  // namespace kp::record
