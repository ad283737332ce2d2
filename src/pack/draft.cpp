#include "pack/draft.hpp"

#include <algorithm>

#include "binary/fatbin.hpp"
#include "core/attributes.hpp"
#include "core/names.hpp"
#include "core/target_choice.hpp"
#include "kernelpack/pack_writer.hpp"
#include "pack/modules.hpp"
#include "pack/variants.hpp"
#include "system/text.hpp"

namespace kp {
namespace {

const Blob* find_part(const Entry* entry, const std::string& label) {
  return entry != nullptr && entry->parts.contains(label) ? &entry->parts.at(label) : nullptr;
}

detail::PackDraft& open_draft(const std::unique_ptr<detail::PackDraft>& draft) {
  if (!draft) {
    fail(ErrorKind::invalid_argument, "This PackWriter has been committed. Make another.");
  }
  return *draft;
}

}  // namespace

void detail::PackDraft::link(const EntryKey& key, const std::string& text) {
  std::vector<std::string>& links = archive_.entry(key).links;
  const auto place = std::ranges::lower_bound(links, text);
  if (place == links.end() || *place != text) {
    links.insert(place, text);
  }
}

void detail::PackDraft::store(const EntryKey& key, const Image& image) {
  const std::string description = encode_image(image, {.code = false, .listing = false});
  auto& parts = archive_.entry(key).parts;
  parts[code_label(image.target)] = archive_.store(image.code);
  parts[description_label(image.target)] = archive_.store(description);
  if (!image.listing.empty()) {
    parts[listing_label(image.target)] = archive_.store(image.listing);
  }
}

void detail::PackDraft::add(std::string_view module, const Image& image) {
  if (module.empty()) {
    fail(ErrorKind::invalid_argument, "A module needs a name.");
  }
  if (image.type == CodeType::fatbin) {
    for (const Image& member : split_fatbin(image.code, module)) {
      add(module, member);
    }
    return;
  }
  if (image.type != loadable_type(image.target) || image.code.empty()) {
    fail(ErrorKind::invalid_argument, "The module {} needs {} code for {}, and was given {}.",
         module, name_of(loadable_type(image.target)), image.target.name(),
         image.code.empty() ? "none" : name_of(image.type));
  }

  const EntryKey key{module_section, std::string(module)};
  if (const Blob* code = find_part(archive_.find(key), code_label(image.target))) {
    if (archive_.read(*code) != image.code) {
      fail(ErrorKind::invalid_argument,
           "Two different modules are named {} and built for {}. Rename one of them.", module,
           image.target.name());
    }
    return;
  }
  store(key, image);
  for (const KernelInfo& kernel : image.kernels) {
    link({kernel_section, base_name(kernel.name)}, key.name);
    link({kernel_section, base_name(kernel.lowered_name)}, key.name);
  }
  for (const auto& [name, reason] : refused_kernels(image)) {
    link({kernel_section, base_name(name)}, key.name);
  }
}

void detail::PackDraft::add_variant(const std::string& name, const Image& image) {
  const EntryKey key{variant_section, name};
  store(key, image);
  link(key, code_link(image));
}

void detail::PackDraft::merge(const Archive& from, const Entry& entry) {
  for (const auto& [label, blob] : entry.parts) {
    const Blob* known = find_part(archive_.find(entry.key), label);
    // Another version of zstd may have stored the same content as other bytes.
    if (known != nullptr && known->digest != blob.digest &&
        archive_.read(*known) != from.read(blob)) {
      fail(ErrorKind::invalid_argument,
           "The {} {} of {} differs, in {}, from the one of that name in an earlier pack.",
           entry.key.section, entry.key.name, from.name(), label);
    }
  }
  auto& parts = archive_.entry(entry.key).parts;
  for (const auto& [label, blob] : entry.parts) {
    if (!parts.contains(label)) {
      parts[label] = archive_.copy(from, blob);
    }
  }
  for (const std::string& text : entry.links) {
    link(entry.key, text);
  }
}

PackWriter::PackWriter(const fs::path& file) : draft_(std::make_unique<detail::PackDraft>(file)) {}
PackWriter::PackWriter(PackWriter&&) noexcept = default;
PackWriter& PackWriter::operator=(PackWriter&&) noexcept = default;
PackWriter::~PackWriter() = default;

void PackWriter::add(std::string_view module, const Image& image) {
  open_draft(draft_).add(module, image);
}

void PackWriter::commit() {
  const auto draft = std::move(draft_);
  open_draft(draft).archive().commit();
}

}  // namespace kp
