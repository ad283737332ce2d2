#pragma once

// Which variant was fastest, by device and size.
//
//     section "winners", name MODULE/KERNEL: a link for each, with these fields between tabs:
//         DEVICE  TARGET  X,Y,Z  VARIANT  MICROSECONDS  DIGEST
//
// Merging packs joins their links, so any release merges winners, in any order, with one result.

#include "pack/variants.hpp"

namespace kp {

inline constexpr const char* winner_section = "winners";

/// Of one kernel, on all devices together.
inline constexpr std::size_t most_winners = 10'000;

struct Winner {
  std::string device_name;
  Target device_target;
  Dim3 size;
  std::string variant;
  double microseconds = 0;
  std::string code_digest;  ///< The `variants_digest` when it was measured.
  /// The device would now run other code, as when a merge has brought a better target.
  bool is_outdated = false;
};

/// In the order of their devices and sizes, with one current winner for each: where merged packs
/// had several, the fastest.
std::vector<Winner> read_winners(const Archive& archive, const VariantList& list);

/// Warns of any that are outdated.
void report_outdated(const std::string& pack, const VariantList& list,
                     std::span<const Winner> winners);

/// Throws if it is already plain that `store_winner` would.
void require_tunable(const fs::path& pack);

/// Rewrites a pack with `winner`, and without those that it replaces: the device's winner at that
/// size, and its outdated ones.
void store_winner(const fs::path& pack, std::string_view kernel, const Winner& winner);

}  // namespace kp
