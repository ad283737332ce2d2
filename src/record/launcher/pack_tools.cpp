#include "kernelpack/record.hpp"
#include "pack/winners.hpp"
#include "record/launcher/inventory.hpp"
#include "record/launcher/pack_output.hpp"
#include "record/launcher/rebuild.hpp"
#include "system/text.hpp"

namespace kp {

RetargetReport retarget_pack(const fs::path& input, const fs::path& output,
                             std::span<const Target> targets) {
  record::require_gpu_targets(targets);
  const Archive pack(input);
  if (!record::take_inventory(pack).has_source) {
    fail(ErrorKind::invalid_argument,
         "{} holds no recorded source to build from. Record it with --keep-source.", pack.name());
  }

  record::PackOutput destination(output, /*append=*/false);
  const DeferredSignals signals;
  const TemporaryFolder results;
  const record::Rebuilt rebuilt =
      record::rebuild_recordings(pack, targets, results.path(), signals);

  destination.write([&](record::RecordingDraft& draft) {
    draft.copy(pack, {});
    rebuilt.add_to(draft);
  });
  record::tell_of_interruption(signals, destination.file());
  destination.require_in_place();
  return rebuilt.report;
}

void merge_packs(std::span<const fs::path> inputs, const fs::path& output) {
  if (inputs.empty()) {
    fail(ErrorKind::invalid_argument, "There are no packs to merge into {}.", output.string());
  }
  record::RecordingDraft draft(output);
  for (const fs::path& input : inputs) {
    draft.copy(Archive(input), {});
  }
  draft.commit();

  // One pack may have brought better code for a device than another's winners were measured on.
  const Archive merged(output);
  for (const VariantList& list : read_variant_lists(merged)) {
    report_outdated(merged.name(), list, read_winners(merged, list));
  }
}

void strip_pack(const fs::path& input, const fs::path& output) {
  const Archive pack(input);
  record::RecordingDraft draft(output);
  draft.copy(pack, {.without_source = true, .without_listings = true});
  draft.commit();
}

}  // namespace kp
