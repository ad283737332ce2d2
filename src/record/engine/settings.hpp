#pragma once

#include <optional>
#include <string_view>

#include "record/model/session.hpp"

namespace kp::record {

/// What the environment asks of this process's stand-ins.
struct Settings {
  enum class Mode { pass_through, record, replay };

  Mode mode = Mode::pass_through;
  std::optional<Session> session;
  fs::path pack;
  std::optional<std::string> required_key;  ///< As text.
  bool fallback = false;
  bool keep_source = false;
};

const Settings& settings();

const Archive& replayed_pack();

/// Tells the launcher of a miss or a gap in the recording, or if there is none, standard error.
/// `subject` tells apart calls that read alike.
void report_note(std::string_view message, std::string_view subject = {});

}  // namespace kp::record
