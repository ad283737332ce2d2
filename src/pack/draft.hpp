#pragma once

#include <string_view>

#include "core/image_codec.hpp"
#include "pack/archive.hpp"

namespace kp::detail {

/// A pack that is being written: an archive writer that knows about modules.
class PackDraft {
 public:
  explicit PackDraft(const fs::path& file) : archive_(file) {}

  /// Adds an image, or each image of a fatbin. Adding the same one again does nothing, and a
  /// different one for the same module and target is an error.
  void add(std::string_view module, const Image& image);

  /// Adds an image of a variant, whose kernel is not found by its name alone.
  void add_variant(const std::string& name, const Image& image);

  /// Copies an entry of any section without unpacking it. It joins one of the same key, and the
  /// two must agree on each part that both have.
  void merge(const Archive& from, const Entry& entry);

  ArchiveWriter& archive() { return archive_; }

 private:
  void store(const EntryKey& key, const Image& image);
  void link(const EntryKey& key, const std::string& text);

  ArchiveWriter archive_;
};

}  // namespace kp::detail
