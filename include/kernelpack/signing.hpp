#pragma once

// A pack is native code. Ed25519 signatures let an application load only what its maker built.

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace kp {

class PublicKey {
 public:
  using Bytes = std::array<std::uint8_t, 32>;

  explicit PublicKey(const Bytes& bytes) : bytes_(bytes) {}

  /// Reads the text of a `.pub` file, which an application may hold as a literal.
  static PublicKey parse(std::string_view text);
  static PublicKey from_file(const std::filesystem::path& file);

  const Bytes& bytes() const { return bytes_; }
  /// What `parse` reads.
  std::string text() const;

  friend bool operator==(const PublicKey&, const PublicKey&) = default;

 private:
  Bytes bytes_;
};

/// Writes a new secret key to `NAME.key`, for this user alone, and its public key to `NAME.pub`.
/// Throws if either exists.
PublicKey generate_keys(const std::filesystem::path& name);

/// Checks a pack, and replaces it atomically with a signed one. An older signature is dropped.
void sign_pack(const std::filesystem::path& pack, const std::filesystem::path& secret_key);

}  // namespace kp
