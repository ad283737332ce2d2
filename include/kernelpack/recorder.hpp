#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace kp {

namespace detail {
class UsageLog;
}

/// Collects the image of every module that this process uses, to ship them as one pack.
///
/// It begins with those used before it was made. Of these, the ones whose modules are already
/// destroyed are remembered up to 64 MiB, and there is a warning if any were forgotten.
class Recorder {
 public:
  Recorder();

  /// In sorted order.
  std::vector<std::string> module_names() const;

  /// Writes what has been collected so far. Throws if two different modules share a name.
  void save(const std::filesystem::path& file) const;

 private:
  std::shared_ptr<detail::UsageLog> log_;
};

}  // namespace kp
