#pragma once

// The folder through which a launcher and its application's processes talk. Each file in it appears
// whole or not at all, so any process may die at any moment.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pack/archive.hpp"
#include "system/file.hpp"
#include "system/process.hpp"

namespace kp::record {

/// The environment variables that tell a stand-in what to do.
namespace variable {
inline constexpr const char* replay = "KERNELPACK_REPLAY";
inline constexpr const char* replay_key = "KERNELPACK_REPLAY_KEY";
inline constexpr const char* fallback = "KERNELPACK_FALLBACK";
// The rest are private. A session with no pack to replay is a recording.
inline constexpr const char* keep_source = "KERNELPACK_SESSION_SOURCE";
inline constexpr const char* strict = "KERNELPACK_SESSION_STRICT";
}  // namespace variable

/// This process's environment without what a launcher added to bring in the stand-ins.
Environment environment_without_stand_ins();

class Session {
 public:
  explicit Session(fs::path folder) : folder_(std::move(folder)) {}

  const fs::path& folder() const { return folder_; }

  /// Laid out as a CUDA toolkit, with stand-ins and placeholders.
  fs::path toolkit() const;
  /// Stand-ins for the host's programs, to go on PATH.
  fs::path host_programs() const;
  /// Links to the stand-ins that are found even where there is no real library.
  fs::path provided() const;
  /// Links to the real libraries that the application loaded, by their file names.
  fs::path loaded() const;
  fs::path recordings() const { return folder_ / "recordings"; }
  fs::path facts() const { return folder_ / "facts"; }
  fs::path headers() const { return folder_ / "headers"; }
  fs::path caches() const { return folder_ / "caches"; }
  /// For each framework whose adapter is to take part, a file that names its cache.
  fs::path adapters() const { return folder_ / "adapters"; }
  /// What is to be a pack's settings, under their names.
  fs::path settings() const { return folder_ / "settings"; }
  /// For each file that a program has made, where it came from, under its digest.
  fs::path products() const { return folder_ / "products"; }
  fs::path entry_marks() const { return folder_ / "entries"; }
  /// Exists once an adapter has been given that entry of its cache, and says where it came from.
  fs::path entry_mark(std::string_view framework, const fs::path& entry) const;
  /// Goes on the application's PYTHONPATH.
  fs::path python_hook() const;
  fs::path warp() const { return folder_ / "warp"; }
  /// Exists once a compile that could have been recorded was not.
  fs::path loss_mark() const { return folder_ / "loss"; }
  /// Exists as long as every note could be left.
  fs::path whole_mark() const;
  /// Written whenever a stand-in for a program has had trouble with the shared store.
  fs::path store_trouble() const { return folder_ / "store trouble"; }

  /// Writes a file, unless another process has.
  static void deposit(const fs::path& file, std::string_view bytes);

  /// Makes an empty file, or gives it the time of now. It does nothing if it cannot.
  static void leave_mark(const fs::path& file);

  /// `kind` is one of those in `setting`.
  void add_setting(const char* kind, const std::string& name, std::string_view value = "") const;

  /// Leaves a message for the launcher: a miss, or why something was not recorded.
  void add_note(std::string_view message, std::string_view subject) const;
  /// Sorted, and each once for each subject. If some could not be left, the last says so.
  std::vector<std::string> notes() const;

 private:
  fs::path folder_;
};

/// The regular files at any depth of `folder`, relative to it and sorted.
std::vector<fs::path> files_under(const fs::path& folder);

/// Opens the pack that is to be replayed. Launchers and stand-ins open it nowhere else.
Archive open_for_replay(const fs::path& pack, const std::optional<PublicKey>& required_key);

}  // namespace kp::record
