#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace kp {

/// Where compiled images are kept between runs.
struct CacheOptions {
  bool enabled = true;
  /// By default `KERNELPACK_CACHE_DIR`, or else `kernelpack` in the user's cache folder.
  std::filesystem::path folder;
  /// Past this, the least recently used entries go. By default `KERNELPACK_CACHE_SIZE`, or 5 GiB.
  std::optional<std::uint64_t> max_bytes;
};

struct CacheStats {
  std::filesystem::path folder;
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
  std::uint64_t max_bytes = 0;
};

CacheStats cache_stats(const CacheOptions& cache = {});

/// Removes the least recently used entries until the cache fits its limit. Gives what is left.
CacheStats prune_cache(const CacheOptions& cache = {});

/// Removes every entry, and no other file of the folder.
void clear_cache(const CacheOptions& cache = {});

}  // namespace kp
