#include "record/engine/settings.hpp"

#include <cstdio>

#include "system/text.hpp"
#include "toolchain/stand_in_layout.h"

namespace kp::record {
namespace {

Settings read_settings() {
  Settings read{.required_key = environment(variable::replay_key),
                .fallback = environment(variable::fallback).value_or("0") != "0",
                .keep_source = environment(variable::keep_source).has_value()};
  if (const auto folder = environment(KERNELPACK_SESSION_VARIABLE)) {
    read.session.emplace(*folder);
    read.mode = Settings::Mode::record;
  }
  if (const auto pack = environment(variable::replay)) {
    read.pack = *pack;
    read.mode = Settings::Mode::replay;
  }
  return read;
}

}  // namespace

const Settings& settings() {
  // Never destroyed, like all the engine's state: an application may compile while it exits.
  static const auto& read = *new Settings(read_settings());
  return read;
}

const Archive& replayed_pack() {
  const std::optional<std::string>& key = settings().required_key;
  static const auto& pack = *new Archive(
      open_for_replay(settings().pack, key ? std::optional(PublicKey::parse(*key)) : std::nullopt));
  return pack;
}

void report_note(std::string_view message, std::string_view subject) {
  try {
    if (settings().session) {
      settings().session->add_note(message, subject);
      return;
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): no note can be left, so print it.
  }
  std::fputs(formatted("kernelpack: {}\n", message).c_str(), stderr);
}

}  // namespace kp::record
