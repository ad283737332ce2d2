#include "record/model/recording.hpp"

#include "core/flat.hpp"
#include "recording_generated.h"

namespace kp::record {
namespace {

constexpr std::uint32_t manifest_version = 1;

std::vector<std::string> read_texts(const flat::List<flatbuffers::String>* texts) {
  return flat::read_list(texts, flat::text);
}

auto write_header_use(flat::Builder& builder, const HeaderUse& use) {
  const auto name = flat::write(builder, use.name);
  const auto used = flat::write_texts(builder, use.used);
  const auto ignored = flat::write_texts(builder, use.ignored);
  return schema::CreateHeaderUse(builder, name, used, ignored, use.exhaustive);
}

HeaderUse read_header_use(const schema::HeaderUse* use) {
  return {flat::text(use->name()), read_texts(use->used()), read_texts(use->ignored()),
          use->exhaustive()};
}

auto write_header_search(flat::Builder& builder, const HeaderSearch& search) {
  const auto name = flat::write(builder, search.name);
  const auto digest = flat::write(builder, search.digest);
  return schema::CreateHeaderSearch(builder, search.from, static_cast<std::uint8_t>(search.form),
                                    name, digest, search.to,
                                    static_cast<std::uint8_t>(search.last_tier), search.is_bundled);
}

HeaderSearch read_header_search(const schema::HeaderSearch* search) {
  return {.from = search->from(),
          .form = static_cast<IncludeForm>(search->form()),
          .name = flat::text(search->name()),
          .digest = flat::text(search->digest()),
          .to = search->to(),
          .last_tier = static_cast<Tier>(search->last_tier()),
          .is_bundled = search->is_bundled()};
}

auto write_input(flat::Builder& builder, const Input& input) {
  const auto kind = flat::write(builder, input.kind);
  const auto name = flat::write(builder, input.name);
  return schema::CreateRecordedInput(builder, kind, name, flat::write(builder, input.content));
}

auto write_header_place(flat::Builder& builder, const HeaderPlace& place) {
  const auto name = flat::write(builder, place.name);
  return schema::CreateHeaderPlace(builder, place.folder, name, flat::write(builder, place.digest));
}

HeaderPlace read_header_place(const schema::HeaderPlace* place) {
  return {place->folder(), flat::text(place->name()), flat::text(place->digest())};
}

}  // namespace

bool is_source_label(std::string_view label) {
  return label.substr(label.rfind('/') + 1).starts_with(source_label);
}

std::string Manifest::prefix() const {
  return formatted("{}/{}/", identity.target ? identity.target->name() : "any", lineage);
}

std::string encode_manifest(const Manifest& manifest) {
  const Identity& identity = manifest.identity;
  flat::Builder builder;
  const auto compiler = flat::write(builder, manifest.compiler->file_name);
  const auto key = flat::write(builder, identity.key);
  const auto target = flat::write(builder, identity.target ? identity.target->name() : "");
  const auto label = flat::write(builder, identity.label);
  const auto options = flat::write_texts(builder, identity.options);
  const auto expressions = flat::write_texts(builder, identity.expressions);
  const auto inputs_digest = flat::write(builder, identity.inputs_digest);
  const auto libraries = flat::write_texts(builder, identity.libraries);
  const auto symbols = flat::write_texts(builder, identity.symbols);
  const auto origins = flat::write_texts(builder, identity.origins);
  const auto lineage = flat::write(builder, manifest.lineage);
  const auto headers = flat::write_list(builder, manifest.headers, write_header_use);
  const auto marks = flat::write_texts(builder, manifest.folder_marks);
  const auto lowered_names = flat::write_map(builder, manifest.lowered_names);
  const auto searches = flat::write_list(builder, manifest.searches, write_header_search);
  const auto instruction_sets = flat::write_texts(builder, manifest.instruction_sets);
  const auto processor = flat::write(builder, identity.processor);
  return flat::finish(
      builder, schema::CreateRecordingManifest(
                   builder, manifest_version, compiler, static_cast<std::uint8_t>(manifest.step),
                   key, target, label, options, expressions, inputs_digest, identity.input_bytes,
                   libraries, symbols, origins, lineage, headers, marks, manifest.status,
                   lowered_names, manifest.alias, searches, instruction_sets, processor));
}

Manifest decode_manifest(const std::string& bytes) {
  const auto& stored = flat::verified<schema::RecordingManifest>(bytes, "A recording");
  if (stored.version() != manifest_version) {
    fail(ErrorKind::unsupported,
         "A recording is of version {}, and this release reads version {}. Upgrade kernelpack.",
         stored.version(), manifest_version);
  }
  const std::string_view target = flat::view(stored.target());
  return {
      .compiler = &compiler_named(flat::view(stored.compiler())),
      .step = static_cast<Step>(stored.step()),
      .identity = {.key = flat::text(stored.key()),
                   .target = target.empty() ? std::nullopt : std::optional(Target::parse(target)),
                   .label = flat::text(stored.label()),
                   .options = read_texts(stored.options()),
                   .expressions = read_texts(stored.expressions()),
                   .inputs_digest = flat::text(stored.inputs_digest()),
                   .input_bytes = stored.input_bytes(),
                   .processor = flat::text(stored.processor()),
                   .libraries = read_texts(stored.libraries()),
                   .symbols = read_texts(stored.symbols()),
                   .origins = read_texts(stored.origins())},
      .lineage = flat::text(stored.lineage()),
      .headers = flat::read_list(stored.headers(), read_header_use),
      .folder_marks = read_texts(stored.folder_marks()),
      .status = stored.status(),
      .lowered_names = flat::read_map(stored.lowered_names()),
      .alias = stored.alias(),
      .searches = flat::read_list(stored.searches(), read_header_search),
      .instruction_sets = read_texts(stored.instruction_sets()),
  };
}

std::string encode_source(const KeptSource& source) {
  const Call& call = source.call;
  flat::Builder builder;
  const auto compiler = flat::write(builder, call.compiler->file_name);
  const auto name = flat::write(builder, call.name);
  const auto options = flat::write_texts(builder, call.options);
  const auto inputs = flat::write_list(builder, call.inputs, write_input);
  const auto expressions = flat::write_texts(builder, call.expressions);
  const auto working_folder = flat::write(builder, call.working_folder.native());
  const auto headers = flat::write_list(builder, source.headers, write_header_place);
  const auto compiler_path = flat::write(builder, source.compiler_path.native());
  const auto variables = flat::write_map(builder, call.variables);
  return flat::finish(
      builder, schema::CreateRecordedSource(builder, compiler, static_cast<std::uint8_t>(call.step),
                                            name, options, inputs, expressions, working_folder,
                                            headers, compiler_path, variables));
}

KeptSource decode_source(const std::string& bytes) {
  const auto& stored = flat::verified<schema::RecordedSource>(bytes, "A recording's source");
  Call call{.compiler = &compiler_named(flat::view(stored.compiler())),
            .step = static_cast<Step>(stored.step()),
            .name = flat::text(stored.name()),
            .options = read_texts(stored.options()),
            .expressions = read_texts(stored.expressions()),
            .working_folder = flat::text(stored.working_folder()),
            .variables = flat::read_map(stored.variables())};
  for (const auto* input : flat::read_list(stored.inputs(), [](auto* each) { return each; })) {
    call.add_input(flat::text(input->kind()), flat::text(input->name()),
                   flat::text(input->content()));
  }
  return {std::move(call), flat::read_list(stored.headers(), read_header_place),
          flat::text(stored.compiler_path())};
}

std::string encode_parts(const Parts& parts) {
  flat::Builder builder;
  return flat::finish(builder, schema::CreateParcel(builder, flat::write_map(builder, parts)));
}

Parts decode_parts(const std::string& bytes) {
  return flat::read_map(flat::verified<schema::Parcel>(bytes, "A recording").parts());
}

std::vector<StoredRecording> read_recordings(const Archive& pack, const Entry& entry) {
  std::map<std::string, std::map<std::string, Blob>> by_prefix;
  for (const auto& [label, blob] : entry.parts) {
    const std::size_t end = label.rfind('/') + 1;
    by_prefix[label.substr(0, end)][label.substr(end)] = blob;
  }
  std::vector<StoredRecording> recordings;
  for (auto& [prefix, parts] : by_prefix) {
    if (!parts.contains(manifest_label)) {
      pack.fail_damaged("a recording has no manifest");
    }
    Manifest manifest = decode_manifest(pack.read(parts.at(manifest_label)));
    if (manifest.identity.key != entry.key.name || manifest.prefix() != prefix) {
      pack.fail_damaged("a recording is filed under another's name");
    }
    recordings.push_back({std::move(manifest), std::move(parts)});
  }
  return recordings;
}

std::vector<StoredRecording> read_recordings(const Archive& pack) {
  std::vector<StoredRecording> recordings;
  pack.for_each(recording_section, [&](const Entry& entry) {
    for (StoredRecording& recording : read_recordings(pack, entry)) {
      if (!recording.manifest.alias) {
        recordings.push_back(std::move(recording));
      }
    }
  });
  return recordings;
}

Parts read_outputs(const Archive& pack, const StoredRecording& recording) {
  Parts outputs;
  for (const auto& [label, blob] : recording.parts) {
    if (label != manifest_label && label != source_label) {
      outputs[label] = pack.read(blob);
    }
  }
  return outputs;
}

std::optional<std::string> find_setting(const Archive& pack, const char* kind,
                                        std::string_view name) {
  const auto entry = pack.find({setting_section, kind + std::string(name)});
  if (!entry) {
    return std::nullopt;
  }
  return entry->links.empty() ? "" : entry->links.front();
}

Facts facts_of(const Entry& compiler) {
  Facts facts;
  for (const std::string& link : compiler.links) {
    const std::size_t equals = link.find('=');
    facts[link.substr(0, equals)] = link.substr(equals + 1);
  }
  return facts;
}

}  // namespace kp::record
