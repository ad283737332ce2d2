#pragma once

// A call with its reply, and how both lie in a pack.
//
//     section "recording", name KEY:          parts TARGET/LINEAGE/LABEL, LABEL being "manifest",
//                                             an output's, or one that begins with "source";
//                                             links name the lineages that an append outdated
//     section "recorded compiler", name FILE: links NAME=VALUE, the answers to version queries
//     section "recorded file", name PATH:     part "content" or "source"
//     section "recorded header", name DIGEST: part "source"
//     section "recorded setting", name KIND/NAME: one link, its value

#include <map>
#include <string>
#include <vector>

#include "pack/archive.hpp"
#include "record/model/tool.hpp"

namespace kp::record {

inline constexpr const char* recording_section = "recording";
inline constexpr const char* compiler_section = "recorded compiler";
inline constexpr const char* file_section = "recorded file";
inline constexpr const char* header_section = "recorded header";
inline constexpr const char* setting_section = "recorded setting";

/// How the names of settings begin.
namespace setting {
/// A name by which a program was called, such as "g++-12". A replay supplies it.
inline constexpr const char* program = "program/";
/// A variable that named one of those, such as CXX.
inline constexpr const char* variable = "variable/";
/// A framework that used the session's folder for its cache or its builds. The value is not empty
/// if its adapter took part, and so will ask for each entry.
inline constexpr const char* cache = "cache/";
}  // namespace setting

inline constexpr const char* manifest_label = "manifest";
inline constexpr const char* source_label = "source";
inline constexpr const char* content_label = "content";
/// What `nvcc --preprocess` really printed.
inline constexpr const char* preprocessed_source_label = "source.preprocessed";

/// Whether a part of one of these sections is what `strip` removes.
bool is_source_label(std::string_view label);

struct Manifest {
  const Compiler* compiler = nullptr;
  Step step = Step::compile;
  Identity identity;
  /// Tells apart recordings of one key that read different headers. A rebuilt one inherits it.
  std::string lineage;
  std::vector<HeaderUse> headers;
  std::vector<std::string> folder_marks;
  int status = 0;
  std::map<std::string, std::string> lowered_names;
  /// A second entry for a link, keyed by its inputs' bytes instead of their origins.
  bool alias = false;
  /// How the headers were found, sorted by `from`. Recordings of release 0.1.0 have none.
  std::vector<HeaderSearch> searches;
  /// If it was built with `-march=native`, those of that processor, sorted.
  std::vector<std::string> instruction_sets;

  /// "TARGET/LINEAGE/", with "any" for no target.
  std::string prefix() const;
  /// Whether people would call this a compile. Checks, queries and empty programs they would not.
  bool is_worth_counting() const {
    return !alias && step != Step::verify && identity.input_bytes != 0;
  }
};

/// All that it takes to compile a call again.
struct KeptSource {
  Call call;
  std::vector<HeaderPlace> headers;
  fs::path compiler_path;
};

using Parts = std::map<std::string, std::string>;

std::string encode_manifest(const Manifest& manifest);
Manifest decode_manifest(const std::string& bytes);

std::string encode_source(const KeptSource& source);
KeptSource decode_source(const std::string& bytes);

std::string encode_parts(const Parts& parts);
Parts decode_parts(const std::string& bytes);

/// A recording in a pack, of which only the manifest has been read.
struct StoredRecording {
  Manifest manifest;
  std::map<std::string, Blob> parts;  ///< By label, without the prefix.
};

std::vector<StoredRecording> read_recordings(const Archive& pack, const Entry& entry);
/// All of a pack's, without aliases.
std::vector<StoredRecording> read_recordings(const Archive& pack);

/// Its outputs, with the preprocessed source if that was kept.
Parts read_outputs(const Archive& pack, const StoredRecording& recording);

Facts facts_of(const Entry& compiler);

/// `kind` is one of those in `setting`.
std::optional<std::string> find_setting(const Archive& pack, const char* kind,
                                        std::string_view name);

}  // namespace kp::record
