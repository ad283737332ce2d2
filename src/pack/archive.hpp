#pragma once

// The container beneath a pack: a sorted table of named entries, each with compressed parts.
//
//     file   = header blob* page* root
//     header = magic version flags root's-place root's-digest key signature checksum
//
// The header vouches for the root, the root for each page, and a page for its entries' blobs. So a
// reader checks only what it reads, and that is enough. docs/format.md has the bytes.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "system/digest.hpp"
#include "system/file.hpp"
#include "system/keys.hpp"

namespace kp {

/// Where some content lies in an archive.
struct Blob {
  std::uint64_t offset = 0;
  std::uint64_t stored_size = 0;
  std::uint64_t size = 0;
  Digest digest;  ///< Of the stored bytes.

  friend bool operator==(const Blob&, const Blob&) = default;
};

struct EntryKey {
  /// Says what kind of entry this is: "module", "kernel", "recording". Tools that copy a pack
  /// carry over sections that they do not know.
  std::string section;
  std::string name;

  friend auto operator<=>(const EntryKey&, const EntryKey&) = default;
};

struct Entry {
  EntryKey key;
  std::map<std::string, Blob> parts;  ///< By label.
  std::vector<std::string> links;     ///< Short texts, kept in the index itself.
};

/// Reads an archive, from any thread. Every fault is an Error that names the archive.
class Archive {
 public:
  explicit Archive(const fs::path& file);
  /// Uses `bytes` in place.
  Archive(std::string_view bytes, std::string name);

  /// Whether `bytes` begin as an archive does.
  static bool has_magic(std::string_view bytes);

  const std::string& name() const { return name_; }
  std::uint64_t size() const { return size_; }

  std::optional<Entry> find(const EntryKey& key) const;

  /// Visits a section's entries in order, or with an empty `section` all of them.
  void for_each(std::string_view section, const std::function<void(const Entry&)>& visit) const;

  /// Visits in order those of a section's entries whose names begin with `start.name`.
  void for_each_under(const EntryKey& start, const std::function<void(const Entry&)>& visit) const;

  /// A blob's content, after its digest has been checked.
  std::string read(const Blob& blob) const;
  /// The same, still compressed.
  std::string read_stored(const Blob& blob) const;

  /// Checks every blob, and that the file has no other bytes.
  void verify() const;

  bool is_signed() const;
  /// Throws unless the archive is signed with `key`. All that is read from it afterwards is then as
  /// it was signed.
  void require_signature(const PublicKey& key) const;
  void write_signed(const fs::path& file, const SecretKey& key) const;

  [[noreturn]] void fail_damaged(std::string_view how) const;

 private:
  struct PageReference {
    EntryKey first;
    Blob blob;
  };

  void read_root();
  std::string read_range(std::uint64_t offset, std::uint64_t size) const;
  std::vector<PageReference>::const_iterator page_for(const EntryKey& key) const;

  std::string name_;
  std::optional<InputFile> file_;
  std::string_view memory_;
  std::uint64_t size_ = 0;
  std::string header_;
  Blob root_;
  std::vector<PageReference> pages_;
  /// Most packs have one page, which loading a kernel would otherwise read and check three times.
  std::optional<std::string> only_page_;
};

/// Writes an archive: blobs as they come, each once, and the index on `commit`.
class ArchiveWriter {
 public:
  explicit ArchiveWriter(const fs::path& file);

  /// Compresses `content` into the file, unless it is there already.
  Blob store(std::string_view content);
  /// Copies a blob from another archive as it is stored.
  Blob copy(const Archive& from, const Blob& blob);
  /// Adds bytes in their stored form, which stand for `size` bytes of content.
  Blob append(std::string_view stored, std::uint64_t size);

  /// The content of a blob of this archive.
  std::string read(const Blob& blob) const;

  /// The entry of that key, made empty if it is new. Every blob stored must end up in one.
  Entry& entry(const EntryKey& key);
  const Entry* find(const EntryKey& key) const;

  void commit();

 private:
  AtomicFile file_;
  std::map<Digest, Blob> by_content_;
  std::map<Digest, Blob> by_stored_bytes_;
  std::map<EntryKey, Entry> entries_;
};

}  // namespace kp
