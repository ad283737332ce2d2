#include "record/launcher/recording_draft.hpp"

#include <algorithm>

#include "core/attributes.hpp"
#include "pack/modules.hpp"
#include "system/log.hpp"

namespace kp::record {

bool RecordingDraft::has_part(const EntryKey& key, const std::string& label) {
  const Entry* entry = draft_.archive().find(key);
  return entry != nullptr && entry->parts.contains(label);
}

Manifest RecordingDraft::add_recording(const Parts& parts) {
  Manifest manifest = decode_manifest(parts.at(manifest_label));
  const EntryKey key{recording_section, manifest.identity.key};
  if (!has_part(key, manifest.prefix() + manifest_label)) {
    for (const auto& [label, bytes] : parts) {
      draft_.archive().entry(key).parts[manifest.prefix() + label] = draft_.archive().store(bytes);
    }
    added_.emplace(key.name, manifest);
  }
  return manifest;
}

void RecordingDraft::add_facts(const std::string& compiler, const Facts& facts) {
  Entry& entry = draft_.archive().entry({compiler_section, compiler});
  if (entry.links.empty()) {
    for (const auto& [name, value] : facts) {
      entry.links.push_back(name + "=" + value);
    }
    return;
  }

  Facts kept = facts_of(entry);
  if (facts.contains("version") && facts.at("version") != kept["version"]) {
    warn("The recordings come from versions {} and {} of {}. A replay will claim to be the first.",
         replace_all(kept["version"], ",", "."), replace_all(facts.at("version"), ",", "."),
         compiler);
  }
}

void RecordingDraft::add_setting(const std::string& name, const std::string& value) {
  if (draft_.archive().find({setting_section, name}) == nullptr) {
    draft_.archive().entry({setting_section, name}).links = {value};
  }
}

void RecordingDraft::add_file(const EntryKey& key, const char* label, std::string_view content) {
  if (draft_.archive().find(key) == nullptr) {
    draft_.archive().entry(key).parts[label] = draft_.archive().store(content);
  }
}

void RecordingDraft::copy_recordings(const Archive& from, const Entry& entry,
                                     const CopyOptions& options) {
  Entry copied{.key = entry.key, .links = entry.links};
  const auto [first_newer, last_newer] = added_.equal_range(entry.key.name);

  for (const StoredRecording& recording : read_recordings(from, entry)) {
    const Manifest& manifest = recording.manifest;
    const bool is_new = !has_part(entry.key, manifest.prefix() + manifest_label);
    // Source may join a recording that has none. But a link's goes with its own list of origins.
    const bool wants_source =
        !options.without_source && (is_new || manifest.identity.origins.empty());
    for (const auto& [label, blob] : recording.parts) {
      const bool is_wanted = is_source_label(label) ? wants_source : is_new;
      if (is_wanted && !has_part(entry.key, manifest.prefix() + label)) {
        copied.parts[manifest.prefix() + label] = blob;
      }
    }

    // The entry's links name the lineages that are outdated.
    const auto read_edited_header = [&](const auto& newer) {
      return headers_conflict(newer.second.headers, manifest.headers);
    };
    if (options.is_older && std::any_of(first_newer, last_newer, read_edited_header)) {
      copied.links.push_back(manifest.lineage);
    }
  }

  // One that has been recorded again is current again.
  for (auto newer = first_newer; newer != last_newer; ++newer) {
    std::erase(copied.links, newer->second.lineage);
  }
  draft_.merge(from, copied);
}

bool RecordingDraft::has_other_kernels(const EntryKey& module, const std::string& index) {
  const Entry* known = draft_.archive().find(module);
  const std::vector<Target> targets = known != nullptr ? targets_of(*known) : std::vector<Target>();
  if (targets.empty()) {
    return known != nullptr;
  }
  const Blob& description = known->parts.at(description_label(targets.front()));
  return decode_image(draft_.archive().read(description)).attributes[attribute::warp_index] !=
         index;
}

std::string RecordingDraft::copy_module(const Archive& from, Entry entry,
                                        const CopyOptions& options) {
  const std::vector<Target> targets = targets_of(entry);
  if (options.without_listings) {
    for (const Target target : targets) {
      entry.parts.erase(listing_label(target));
    }
  }

  // Two runs launch different kernels of one Warp module. Each run's become a part of it.
  if (draft_.archive().find(entry.key) != nullptr &&
      module_attribute(from, entry, attribute::recorded)) {
    const std::string index = module_attribute(from, entry, attribute::warp_index).value_or("");
    const std::string whole(whole_of(entry.key.name));
    entry.key.name = whole;
    for (int part = 2; has_other_kernels(entry.key, index); ++part) {
      entry.key.name = formatted("{}{}{}", whole, part_separator, part);
    }
    for (const Target target : targets) {
      if (has_part(entry.key, code_label(target))) {
        std::erase_if(entry.parts, [&](const auto& part) {
          return part.first.starts_with(target.name() + "/");
        });
      }
    }
  }
  draft_.merge(from, entry);
  return entry.key.name;
}

void RecordingDraft::copy(const Archive& from, const CopyOptions& options) {
  std::map<std::string, std::string> module_names;
  from.for_each(module_section, [&](const Entry& entry) {
    module_names[entry.key.name] = copy_module(from, entry, options);
  });

  from.for_each("", [&](Entry entry) {
    const std::string& section = entry.key.section;
    if (section == module_section) {
      return;
    }
    if (section == variant_section) {
      copy_module(from, entry, options);
      return;
    }
    if (section == recording_section) {
      return copy_recordings(from, entry, options);
    }
    if (section == compiler_section) {
      return add_facts(entry.key.name, facts_of(entry));
    }
    if (section == setting_section) {
      return add_setting(entry.key.name, entry.links.empty() ? "" : entry.links.front());
    }

    if (section == file_section || section == header_section) {
      std::erase_if(entry.parts, [&](const auto& part) {
        return options.without_source && is_source_label(part.first);
      });
      if (entry.parts.empty() || draft_.archive().find(entry.key) != nullptr) {
        return;
      }
    }
    if (section == kernel_section) {
      for (std::string& module : entry.links) {
        module = module_names.try_emplace(module, module).first->second;
      }
    }
    draft_.merge(from, entry);
  });
}

}  // namespace kp::record
