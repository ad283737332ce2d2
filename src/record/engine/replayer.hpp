#pragma once

#include <variant>

#include "record/model/header_check.hpp"

namespace kp::record {

/// Why a pack has no answer: a sentence, or nothing if it holds no recording of that key.
struct Miss {
  std::string reason;
};

/// Which of the recordings of the call's key answers it. An `outdated` lineage loses a tie.
std::variant<std::size_t, Miss> choose_recording(const std::vector<const Manifest*>& manifests,
                                                 const std::vector<std::string>& outdated,
                                                 const Call& call, const Identity& identity,
                                                 HeaderCheck& headers);

/// Gives a recording's reply in the call's own names, and remembers its code for later links.
/// `headers` is the check that chose it.
Reply replay_recording(const Manifest& manifest, Parts outputs, const Call& call,
                       const Identity& identity, const HeaderCheck& headers);

std::variant<Reply, Miss> answer_from_pack(const Archive& pack, const Call& call,
                                           const Identity& identity);

/// Names the call, the nearest recording and what differs.
std::string describe_miss(const Archive& pack, const Call& call, const Identity& identity,
                          const Miss& miss);

}  // namespace kp::record
