#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "kernelpack/image.hpp"

namespace kp {

namespace detail {
class PackDraft;
}

/// Writes a pack. The file appears, whole, on `commit`; until then an older one stays as it was.
/// The same calls in the same order give the same bytes.
class PackWriter {
 public:
  explicit PackWriter(const std::filesystem::path& file);
  PackWriter(PackWriter&&) noexcept;
  PackWriter& operator=(PackWriter&&) noexcept;
  ~PackWriter();

  /// Adds an image to a module. Throws if the module has a different one for that target.
  void add(std::string_view module, const Image& image);

  void commit();

 private:
  std::unique_ptr<detail::PackDraft> draft_;
};

}  // namespace kp
