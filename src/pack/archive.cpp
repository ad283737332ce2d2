#include "pack/archive.hpp"

#include <algorithm>
#include <set>

#include "core/flat.hpp"
#include "kernelpack/diagnostics.hpp"
#include "pack/layout.hpp"
#include "system/compression.hpp"

namespace kp {
namespace {

using KeyView = std::pair<std::string_view, std::string_view>;

KeyView key_of(const schema::Entry* stored) {
  return {flat::view(stored->section()), flat::view(stored->name())};
}

Entry read_entry(const schema::Entry* stored) {
  const auto parts = flat::read_list(stored->parts(), [](const schema::Part* part) {
    return std::pair(flat::text(part->label()), layout::from_schema(part->blob()));
  });
  return {.key = {flat::text(stored->section()), flat::text(stored->name())},
          .parts = {parts.begin(), parts.end()},
          .links = flat::read_list(stored->links(), flat::text)};
}

/// The entries of a page, as pointers into `bytes`.
std::vector<const schema::Entry*> entries_in(const std::string& bytes, std::string_view archive) {
  return parsing(archive, [&] {
    const auto* entries = flat::verified<schema::Page>(bytes, "a page of its index").entries();
    if (entries != nullptr && entries->size() > layout::page_entries) {
      fail(ErrorKind::corrupt, "a page of its index is too long");
    }
    return flat::read_list(entries, [](const schema::Entry* entry) { return entry; });
  });
}

}  // namespace

Archive::Archive(const fs::path& file) : name_(file.string()), file_(file), size_(file_->size()) {
  read_root();
}

Archive::Archive(std::string_view bytes, std::string name)
    : name_(std::move(name)), memory_(bytes), size_(bytes.size()) {
  read_root();
}

bool Archive::has_magic(std::string_view bytes) {
  return bytes.starts_with(bytes_of(layout::magic));
}

void Archive::fail_damaged(std::string_view how) const {
  fail(ErrorKind::corrupt, "{} is damaged: {}. Copy or build it again.", name_, how);
}

void Archive::read_root() {
  header_ = read_range(0, std::min<std::uint64_t>(size_, sizeof(layout::Header)));
  if (!has_magic(header_)) {
    fail(ErrorKind::corrupt, "{} is {}. `kernelpack build` makes one.", name_,
         header_.empty() ? "empty, not a pack" : "not a pack");
  }
  if (header_.size() < sizeof(layout::Header)) {
    fail_damaged("it is truncated within its header");
  }
  const auto header = load_record<layout::Header>(header_);
  if (header.version > layout::version) {
    fail(ErrorKind::unsupported,
         "{} has format version {}, and kernelpack {} reads up to version {}. Use a newer release.",
         name_, header.version, version(), layout::version);
  }
  if (header.checksum != header.expected_checksum()) {
    fail_damaged("its header does not match its checksum");
  }
  if (header.flags != 0) {
    fail(ErrorKind::unsupported, "{} uses features that kernelpack {} lacks. Use a newer release.",
         name_, version());
  }
  if (const std::uint64_t end = header.root_offset + header.root_size; end != size_) {
    fail_damaged(formatted("it {}, with {} bytes instead of {}",
                           size_ < end ? "is truncated" : "is too long", size_, end));
  }

  root_ = {header.root_offset, header.root_size, header.root_size, header.root_digest};
  const std::string bytes = read_stored(root_);
  const auto* pages =
      parsing(name_, [&] { return flat::verified<schema::Root>(bytes, "its index").pages(); });
  if (pages != nullptr && pages->size() > limits::pack_entries / layout::page_entries + 1) {
    fail(ErrorKind::limit, "{} has more entries than the limit of {}.", name_,
         limits::pack_entries);
  }
  pages_ = flat::read_list(pages, [&](const schema::PageReference* page) {
    if (flat::view(page->first_name()).size() + flat::view(page->first_section()).size() >
        2 * limits::name_bytes) {
      fail_damaged("a name in its index is too long");
    }
    return PageReference{{flat::text(page->first_section()), flat::text(page->first_name())},
                         layout::from_schema(page->blob())};
  });

  if (pages_.size() == 1) {
    only_page_ = read_stored(pages_.front().blob);
  }
}

std::string Archive::read_range(std::uint64_t offset, std::uint64_t size) const {
  if (offset > size_ || size > size_ - offset) {
    fail_damaged("its index points past its end");
  }
  return file_ ? file_->read(offset, size) : std::string(memory_.substr(offset, size));
}

std::string Archive::read_stored(const Blob& blob) const {
  // Incompressible content grows by less than one part in a hundred.
  if (std::max(blob.size, blob.stored_size / 101 * 100) > limits::image_bytes) {
    fail(ErrorKind::limit, "{} has a part of {}, and the limit is {}.", name_,
         format_size(std::max(blob.size, blob.stored_size)), format_size(limits::image_bytes));
  }
  // Checking a private copy means that a file which changes later cannot change what is loaded.
  std::string stored = read_range(blob.offset, blob.stored_size);
  if (Digest::of(stored) != blob.digest) {
    fail_damaged(formatted("the {} at offset {} do not match their digest",
                           counted(blob.stored_size, "byte"), blob.offset));
  }
  return stored;
}

std::string Archive::read(const Blob& blob) const {
  return parsing(name_, [&] { return decompress(read_stored(blob), blob.size); });
}

auto Archive::page_for(const EntryKey& key) const -> std::vector<PageReference>::const_iterator {
  const auto after = std::ranges::upper_bound(pages_, key, {}, &PageReference::first);
  return after == pages_.begin() ? after : after - 1;
}

std::optional<Entry> Archive::find(const EntryKey& key) const {
  if (pages_.empty()) {
    return std::nullopt;
  }

  const auto find_in = [&](const std::string& page) {
    const auto entries = entries_in(page, name_);
    const auto found = std::ranges::find(entries, KeyView(key.section, key.name), key_of);
    return found == entries.end() ? std::nullopt : std::optional(read_entry(*found));
  };
  return only_page_ ? find_in(*only_page_) : find_in(read_stored(page_for(key)->blob));
}

void Archive::for_each(std::string_view section,
                       const std::function<void(const Entry&)>& visit) const {
  for_each_under({std::string(section), ""}, visit);
}

void Archive::for_each_under(const EntryKey& start,
                             const std::function<void(const Entry&)>& visit) const {
  const auto is_wanted = [&](std::string_view section, std::string_view name) {
    return start.section.empty() || (section == start.section && name.starts_with(start.name));
  };
  for (auto page = page_for(start); page != pages_.end(); ++page) {
    if (page->first > start && !is_wanted(page->first.section, page->first.name)) {
      return;
    }
    const std::string bytes = read_stored(page->blob);
    for (const schema::Entry* stored : entries_in(bytes, name_)) {
      if (const auto [section, name] = key_of(stored); is_wanted(section, name)) {
        visit(read_entry(stored));
      }
    }
  }
}

void Archive::verify() const {
  std::map<std::uint64_t, Blob> blobs = {{root_.offset, root_}};
  for (const PageReference& page : pages_) {
    blobs.emplace(page.blob.offset, page.blob);
  }
  std::optional<EntryKey> previous;
  for_each("", [&](const Entry& entry) {
    const auto page = page_for(entry.key);
    if (previous >= entry.key || page->first > entry.key) {
      fail_damaged("its index is out of order");
    }
    previous = entry.key;
    for (const auto& [label, blob] : entry.parts) {
      const auto [known, is_new] = blobs.emplace(blob.offset, blob);
      if (is_new || known->second != blob) {
        read(blob);
      }
    }
  });
  std::uint64_t end = sizeof(layout::Header);
  for (const auto& [offset, blob] : blobs) {
    if (offset != end) {
      fail_damaged(formatted("its index does not account for offset {}", end));
    }
    end += blob.stored_size;
  }
}

}  // namespace kp
