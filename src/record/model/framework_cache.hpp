#pragma once

// A framework's cache on this machine, and its files as they travel: without this folder's path.
//
// An entry of a cache is what one compile leaves: a folder's files, or one file at the top.

#include "record/model/frameworks.hpp"
#include "record/model/recording.hpp"
#include "record/model/session.hpp"

namespace kp::record {

/// What `Session::entry_mark` says.
namespace entry_source {
inline constexpr const char* pack = "pack";
inline constexpr const char* store = "store";
}  // namespace entry_source

/// Which of a framework's files in a pack are meant.
struct CacheChoice {
  fs::path entry;  ///< Just this one, unless it is empty.
  bool with_source = false;
  bool with_sought = true;  ///< The entries that an adapter would ask for.
};

class FrameworkCache {
 public:
  FrameworkCache(const Framework& framework, const Session& session);
  /// In a folder of the framework's name under `parent`.
  FrameworkCache(const Framework& framework, const fs::path& parent);

  const Framework& framework() const { return framework_; }
  const fs::path& folder() const { return folder_; }

  bool is_source(const fs::path& file) const;
  /// All but the useless, by their names from the folder.
  std::vector<fs::path> files() const;
  /// That of a file in a pack: FRAMEWORK/PATH.
  EntryKey key_of(const fs::path& file) const { return {file_section, framework_.title / file}; }

  std::string read_portable(const fs::path& file) const;
  /// An entry's files without source, by their names. Empty if it is not here.
  Parts read_entry(const fs::path& entry) const;

  /// Writes portable files, whose names are not trusted.
  void write(const Parts& files) const;

  /// Writes a pack's files, and gives the entries that they are of.
  std::vector<fs::path> restore(const Archive& pack, const CacheChoice& choice) const;

 private:
  std::string with_own_paths(std::string content) const;

  const Framework& framework_;
  fs::path parent_;
  fs::path folder_;
};

/// The entry that a file of a cache belongs to.
fs::path entry_of(const fs::path& file);

/// Calls `visit` with the files of each of a framework's entries in a pack.
void for_each_cache_entry(const Archive& pack, const Framework& framework,
                          const CacheChoice& choice,
                          const std::function<void(const fs::path&, const Parts&)>& visit);

/// Where the shared store has an entry, as a parcel of its portable files.
Digest shared_key(const Framework& framework, const fs::path& entry);

/// Writes a file whose name came from a pack. Throws if that, or a link, leads out of `folder`.
void write_inside(const fs::path& folder, const fs::path& name, std::string_view content);

}  // namespace kp::record
