#include "record/launcher/inventory.hpp"

#include <algorithm>

#include "record/launcher/cache_files.hpp"
#include "system/text.hpp"

namespace kp::record {

Inventory take_inventory(const Archive& pack) {
  Inventory inventory{.recordings = read_recordings(pack)};
  std::ranges::stable_sort(inventory.recordings, {}, [](const StoredRecording& recording) {
    const Manifest& manifest = recording.manifest;
    return std::tie(manifest.compiler, manifest.identity.label, manifest.identity.key,
                    manifest.identity.target);
  });
  inventory.has_source = std::ranges::any_of(inventory.recordings, [](const auto& recording) {
    return recording.parts.contains(source_label);
  });
  pack.for_each(compiler_section, [&](const Entry& entry) {
    inventory.compilers[entry.key.name] = replace_all(facts_of(entry)["version"], ",", ".");
  });
  pack.for_each(file_section, [&](const Entry& entry) {
    for (const auto& [label, blob] : entry.parts) {
      inventory.files[entry.key.name] = blob.size;
      inventory.has_source = inventory.has_source || is_source_label(label);
    }

    const std::string title = entry.key.name.substr(0, entry.key.name.find('/'));
    const Framework* framework = find_framework(title);
    if (framework != nullptr && !framework->source_within.empty()) {
      inventory.source_within[title] = framework->source_within;
    }
  });
  return inventory;
}

std::map<std::string, std::uint64_t> code_sizes(const StoredRecording& recording) {
  std::map<std::string, std::uint64_t> sizes;
  for (const auto& [label, blob] : recording.parts) {
    if (label != manifest_label && !is_log_label(label) && !is_source_label(label)) {
      sizes[label] = blob.size;
    }
  }
  return sizes;
}

void extract_recordings(const Archive& pack, const fs::path& folder) {
  for (const StoredRecording& recording : read_recordings(pack)) {
    const Identity& identity = recording.manifest.identity;
    const std::string stem =
        formatted("{}-{}.{}", identity.label.substr(0, identity.label.find_first_of(". ")),
                  Digest::of(identity.key + recording.manifest.lineage).hex().substr(0, 12),
                  identity.target ? identity.target->name() : "any");
    for (const auto& [label, size] : code_sizes(recording)) {
      std::string code = pack.read(recording.parts.at(label));
      if (label == output::ptx && code.ends_with('\0')) {
        code.pop_back();
      }
      write_inside(folder, fs::path("recordings") / safe_file_name(stem + "." + label), code);
    }
  }
  extract_files(pack, folder);
}

}  // namespace kp::record
