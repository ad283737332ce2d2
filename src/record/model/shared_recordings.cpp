#include "record/model/shared_recordings.hpp"

#include "system/text.hpp"

namespace kp::record {
namespace {

constexpr std::size_t most_recordings = 8;
constexpr const char* version_label = "compiler version";

std::string encode_shared(SharedRecording recording) {
  Parts parts = std::move(recording.outputs);
  std::erase_if(parts, [](const auto& part) { return is_source_label(part.first); });
  parts[manifest_label] = encode_manifest(recording.manifest);
  parts[version_label] = std::move(recording.compiler_version);
  return encode_parts(parts);
}

SharedRecording decode_shared(const std::string& bytes) {
  Parts parts = decode_parts(bytes);
  SharedRecording recording{.manifest = decode_manifest(parts[manifest_label]),
                            .compiler_version = parts[version_label]};
  parts.erase(manifest_label);
  parts.erase(version_label);
  recording.outputs = std::move(parts);
  return recording;
}

}  // namespace

Digest shared_key(const Identity& identity) {
  const std::string target = identity.target ? identity.target->name() : "any";
  // A store must answer as the compiler here would, and NVIDIA's for Arm make `char` unsigned.
  return Hasher().add(recording_section).add(identity.key).add(target + processor_mark()).finish();
}

std::vector<SharedRecording> fetch_recordings(const SharedStore& store, const Identity& identity) {
  std::vector<SharedRecording> recordings;
  try {
    if (const auto value = store.get(shared_key(identity))) {
      for (const auto& [slot, bytes] : decode_parts(*value)) {
        recordings.push_back(decode_shared(bytes));
      }
    }
  } catch (const Error& error) {
    store.complain(formatted("an entry is passed over. {}", error.what()));
    return {};
  }
  return recordings;
}

bool share_recording(const SharedStore& store, SharedRecording recording) {
  const Identity identity = recording.manifest.identity;
  std::vector<SharedRecording> recordings = fetch_recordings(store, identity);
  std::erase_if(recordings, [&](const SharedRecording& older) {
    return older.manifest.lineage == recording.manifest.lineage &&
           older.compiler_version == recording.compiler_version;
  });
  recordings.insert(recordings.begin(), std::move(recording));

  Parts slots;
  for (std::size_t slot = 0; slot < std::min(recordings.size(), most_recordings); ++slot) {
    slots[std::to_string(slot)] = encode_shared(std::move(recordings[slot]));
  }
  return store.deliver(shared_key(identity), encode_parts(slots));
}

}  // namespace kp::record
