#pragma once

#include <chrono>

#include "record/engine/real_compilers.hpp"

namespace kp::record {

/// A recording that is not yet in a pack.
struct Capture {
  Manifest manifest;
  Parts parts;  ///< All but the manifest.
  std::vector<HeaderPlace> headers;

  /// For `decode_parts`.
  std::string encode() const;
};

using Moment = std::chrono::system_clock::time_point;

/// Throws if the compilation, which began at `start`, must not be replayed.
Capture capture_compilation(const Request& request, const Identity& identity,
                            const Compilation& compilation, Moment start);

/// Leaves a capture in the session for the launcher, with whatever else a replay of it needs.
void deposit_capture(Capture capture, const Request& request, const fs::path& compiler_path);

}  // namespace kp::record
