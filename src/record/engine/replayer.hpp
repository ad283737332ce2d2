#pragma once

#include <variant>

#include "record/model/recording.hpp"

namespace kp::record {

/// Why a pack has no answer: a sentence, or nothing if it holds no recording of that key.
struct Miss {
  std::string reason;
};

/// Which of the recordings of the request's key answers it. An `outdated` lineage loses a tie.
std::variant<std::size_t, Miss> choose_recording(const std::vector<const Manifest*>& manifests,
                                                 const std::vector<std::string>& outdated,
                                                 const Request& request, const Identity& identity);

/// Gives a recording's answer in the request's own names, and remembers its code for later links.
Answer replay_recording(const Manifest& manifest, Parts outputs, const Request& request,
                        const Identity& identity);

std::variant<Answer, Miss> answer_from_pack(const Archive& pack, const Request& request,
                                            const Identity& identity);

/// Names the request, the nearest recording and what differs.
std::string describe_miss(const Archive& pack, const Request& request, const Identity& identity,
                          const Miss& miss);

}  // namespace kp::record
