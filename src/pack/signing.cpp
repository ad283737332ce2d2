// The signature covers the header's first 64 bytes. They hold the root's digest, and so vouch for
// every byte that a reader will ever take from the file.

#include "pack/layout.hpp"
#include "system/keys.hpp"
#include "system/text.hpp"

namespace kp {

bool Archive::is_signed() const {
  return load_record<layout::Header>(header_).public_key != PublicKey::Bytes{};
}

void Archive::require_signature(const PublicKey& key) const {
  const auto header = load_record<layout::Header>(header_);
  if (!is_signed()) {
    fail(ErrorKind::untrusted,
         "{} is not signed, and a signature is required. `kernelpack sign` adds one.", name_);
  }
  if (header.public_key != key.bytes()) {
    fail(ErrorKind::untrusted, "{} is signed with another key than the one that is required.",
         name_);
  }
  if (!is_signed_by(key, header.signed_bytes(), header.signature)) {
    fail(ErrorKind::untrusted, "{} does not match its signature: it has been altered.", name_);
  }
}

void Archive::write_signed(const fs::path& file, const SecretKey& key) const {
  auto header = load_record<layout::Header>(header_);
  header.public_key = key.public_key().bytes();
  header.signature = key.sign(header.signed_bytes());
  header.checksum = header.expected_checksum();
  AtomicFile output(file);
  output.append(bytes_of(header));
  while (output.size() < size_) {
    output.append(read_range(output.size(), std::min(size_ - output.size(), limits::mebibyte)));
  }
  output.commit();
}

void sign_pack(const fs::path& pack, const fs::path& secret_key) {
  const SecretKey key(secret_key);
  const Archive archive(pack);
  archive.verify();
  archive.write_signed(pack, key);
}

}  // namespace kp
