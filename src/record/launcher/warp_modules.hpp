#pragma once

// The launcher's side of recording and replaying Warp's kernels as modules. The rest is Python, and
// python/kernelpack/warp/_session.py lists the files through which the two talk.

#include "kernelpack/record.hpp"
#include "record/model/session.hpp"

namespace kp::record {

/// Makes every Python of the application join the session when it imports Warp.
void add_python_hook(const Session& session, Environment& variables);

void prepare_warp_recording(const Session& session, const fs::path& pack,
                            const RecordOptions& options);
/// Says whether the pack has Warp modules.
bool prepare_warp_replay(const Session& session, const Archive& pack);

/// Whether the application launched kernels that are waiting to be built.
bool has_warp_drafts(const Session& session);

/// Builds those with the application's Python, and removes from Warp's cache what they replace.
/// The result is a pack, if any kernel was built.
std::optional<fs::path> build_warp_modules(const Session& session, RecordReport& report);

}  // namespace kp::record
