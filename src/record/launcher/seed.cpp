#include "kernelpack/record.hpp"
#include "record/model/framework_cache.hpp"
#include "record/model/shared_recordings.hpp"
#include "system/text.hpp"

namespace kp {

std::size_t seed_store(const fs::path& pack_file) {
  const Archive pack(pack_file);
  const SharedStore* store = SharedStore::configured();
  if (store == nullptr) {
    fail(ErrorKind::invalid_argument, "There is no shared store to seed. Set KERNELPACK_REMOTE.");
  }

  std::size_t seeded = 0;
  const auto require_arrival = [&](bool has_arrived) {
    if (!has_arrived) {
      fail(ErrorKind::io, "The shared store cannot be written to, after {} from {}.",
           counted(seeded, "recording"), pack.name());
    }
  };
  pack.for_each(record::recording_section, [&](const Entry& entry) {
    for (const record::StoredRecording& recording : record::read_recordings(pack, entry)) {
      const record::Manifest& manifest = recording.manifest;
      if (manifest.status != 0 || manifest.identity.input_bytes == 0 ||
          std::ranges::count(entry.links, manifest.lineage) != 0) {
        continue;
      }
      require_arrival(
          record::share_recording(*store, {manifest, record::read_outputs(pack, recording)}));
      seeded += manifest.is_worth_counting() ? 1 : 0;
    }
  });

  for (const record::Framework& framework : record::frameworks()) {
    const auto share = [&](const fs::path& entry, const record::Parts& files) {
      require_arrival(
          store->deliver(record::shared_key(framework, entry), record::encode_parts(files)));
      ++seeded;
    };
    if (framework.has_adapter()) {
      record::for_each_cache_entry(pack, framework, {}, share);
    }
  }

  if (seeded == 0) {
    fail(ErrorKind::invalid_argument,
         "{} holds no recorded compiles. To share modules, build them with KERNELPACK_REMOTE set.",
         pack.name());
  }
  return seeded;
}

}  // namespace kp
