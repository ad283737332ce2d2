#pragma once

// Whole files in a pack: frameworks' caches, named FRAMEWORK/PATH, and a few of the toolkit's.

#include <map>

#include "record/launcher/recording_draft.hpp"
#include "record/model/framework_cache.hpp"

namespace kp::record {

/// Those of the frameworks that have their files recorded.
std::vector<FrameworkCache> caches_of(const Session& session);

/// How many files each framework left, not counting source.
std::map<std::string, std::size_t> count_cache_files(const Session& session);

void collect_files(const Session& session, bool keep_source, RecordingDraft& draft);

/// Whether a replay leaves it to the framework's adapter to ask for each entry.
bool is_restored_on_demand(const Archive& pack, const Framework& framework);

/// Throws for a file that belongs to no cache, and whose name leads out of any folder. Those of a
/// cache are checked as they are restored.
void refuse_stray_files(const Archive& pack);

/// Writes the toolkit's file of that name into `folder`, if the pack has it. Says whether it has.
bool restore_toolkit_file(const Archive& pack, const char* name, const fs::path& folder);

/// Writes all of a pack's files under `folder`, with their source.
void extract_files(const Archive& pack, const fs::path& folder);

/// A message for each entry of the frameworks' caches that did not come from the pack.
std::vector<std::string> describe_cache_misses(const Session& session, const Archive& pack);

}  // namespace kp::record
