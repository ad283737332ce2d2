#pragma once

// What the launcher and the engine know about particular frameworks, but for Numba's names. To
// support another, add a row. One with a compiler of its own may also have an adapter, in
// python/kernelpack/_adapters.

#include <string_view>
#include <vector>

namespace kp::record {

/// A variable to set. "{}" in its value stands for a folder of the session, which starts empty.
struct Assignment {
  const char* name;
  std::string_view value;
};

struct Framework {
  std::string_view title;
  /// These keep the framework off its own cache, which would hide its compiles.
  std::vector<Assignment> while_recording;
  std::vector<Assignment> while_replaying;
  /// For one that runs build tools: the variable that moves its build folders. A replay sets it
  /// only if the recording built something there.
  const char* build_variable = nullptr;

  // The rest is for a framework with a compiler of its own, which no stand-in sees. Its cache's
  // files are recorded instead, and put back for a replay.

  /// The variable that moves the cache, and those that make the framework keep all its work there.
  const char* cache_variable = nullptr;
  std::vector<Assignment> cache_settings;
  /// The endings of cached files that hold source, and of those that are never needed.
  std::vector<std::string_view> source_files;
  std::vector<std::string_view> useless_files;
  /// What its other files hold of the source, since it cannot do without that.
  std::string_view source_within;
  /// Whether a new file of that name shows that it has compiled or tuned. Null if any does.
  bool (*shows_work)(std::string_view file) = nullptr;
  /// Its files hold the cache's own path, in forms whose length must not change.
  bool holds_own_path = false;
  /// A part of the path of each program that belongs to its compiler, and so is left alone.
  std::vector<std::string_view> own_programs;

  /// If it has an adapter: how the entries begin that this asks for as the framework needs them.
  std::vector<std::string_view> sought_entries;

  bool has_adapter() const { return !sought_entries.empty(); }
  bool seeks(std::string_view entry) const;
};

inline constexpr const char* warp_title = "Warp";
inline constexpr const char* triton_title = "Triton";

const std::vector<Framework>& frameworks();

/// Null if none with a cache has that title.
const Framework* find_framework(std::string_view title);

}  // namespace kp::record
