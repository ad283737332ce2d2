#pragma once

#include "kernelpack/record.hpp"
#include "record/launcher/recording_draft.hpp"

namespace kp::record {

void require_gpu_targets(std::span<const Target> targets);

/// Builds each recording of `pack` for those of `targets` that it lacks, into `draft`.
RetargetReport rebuild_recordings(const Archive& pack, std::span<const Target> targets,
                                  RecordingDraft& draft);

}  // namespace kp::record
