#pragma once

#include <optional>

#include "kernelpack/record.hpp"
#include "record/model/framework_cache.hpp"
#include "system/process.hpp"
#include "system/signals.hpp"

namespace kp::record {

/// The installed folder of stand-ins and placeholders. Throws if it is missing.
fs::path installed_toolkit();

/// Sets a session up for an application, and removes it afterwards.
class SessionHost {
 public:
  SessionHost();
  SessionHost(const SessionHost&) = delete;
  SessionHost& operator=(const SessionHost&) = delete;
  ~SessionHost();

  const Session& session() const { return session_; }
  /// What the application's environment must be.
  const Environment& variables() const { return variables_; }

  void prepare_recording(bool keep_source);
  /// With no `pack`, every request is a miss.
  void prepare_replay(const fs::path& pack, const ReplayOptions& options);

  /// Runs the application, which gets the signals meanwhile. One that came before keeps it from
  /// starting.
  CommandStatus run(std::span<const std::string> command, const DeferredSignals& signals) const;

  /// The stand-in libraries that a replay provides, newest first.
  const std::vector<fs::path>& provided_libraries() const { return provided_libraries_; }
  std::vector<std::string> misses() const;

  /// False in a forked child, which leaves the session to its parent.
  bool is_owner() const;

 private:
  void copy_stand_ins();
  void move_build_folders(const std::function<bool(const Framework&)>& is_wanted);
  void take_over(const FrameworkCache& cache);
  void provide_caches(const Archive& pack, bool watches_all);
  void provide_libraries(const Archive& pack);
  void provide_toolkit(const Archive& pack, bool fallback);

  Session session_;
  int owner_;
  Environment variables_;
  std::vector<fs::path> provided_libraries_;
  std::optional<Archive> pack_;
};

}  // namespace kp::record
