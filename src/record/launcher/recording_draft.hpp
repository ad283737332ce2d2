#pragma once

#include "pack/draft.hpp"
#include "record/model/recording.hpp"

namespace kp::record {

/// A pack that is being written, with recordings. Of two answers to one call the first is kept,
/// so the newest go in first. They need not be the same bytes, as code may hold a temporary name.
class RecordingDraft {
 public:
  explicit RecordingDraft(const fs::path& file) : draft_(file) {}

  /// `parts` include the manifest.
  Manifest add_recording(const Parts& parts);
  void add_facts(const std::string& compiler, const Facts& facts);
  void add_setting(const std::string& name, const std::string& value);
  void add_file(const EntryKey& key, const char* label, std::string_view content);

  struct CopyOptions {
    bool without_source = false;
    bool without_listings = false;
    /// Where the draft has read an edited header, prefer its recording to the copied one.
    bool is_older = false;
  };

  /// Copies every entry of another pack.
  void copy(const Archive& from, const CopyOptions& options);

  void commit() { draft_.archive().commit(); }

 private:
  bool has_part(const EntryKey& key, const std::string& label);
  void copy_recordings(const Archive& from, const Entry& entry, const CopyOptions& options);
  /// Gives the name that the module has here.
  std::string copy_module(const Archive& from, Entry entry, const CopyOptions& options);
  bool has_other_kernels(const EntryKey& module, const std::string& index);

  detail::PackDraft draft_;
  std::multimap<std::string, Manifest> added_;  // By key.
};

}  // namespace kp::record
