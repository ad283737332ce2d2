#pragma once

// The recordings of a pack, for `inspect` and `extract`.

#include "record/model/recording.hpp"

namespace kp::record {

struct Inventory {
  /// Sorted by compiler, label and target.
  std::vector<StoredRecording> recordings;
  /// By file name: the version that a replay claims, if the application asked for one.
  std::map<std::string, std::string> compilers;
  /// The size of each whole file, by name.
  std::map<std::string, std::uint64_t> files;
  bool has_source = false;
  /// By framework: what its files hold of the source, which `strip` cannot take out.
  std::map<std::string, std::string> source_within;
};

Inventory take_inventory(const Archive& pack);

/// The sizes of a recording's code, by the label of each output.
std::map<std::string, std::uint64_t> code_sizes(const StoredRecording& recording);

/// Writes each recording's code under `folder`/recordings, and the whole files beside that.
void extract_recordings(const Archive& pack, const fs::path& folder);

}  // namespace kp::record
