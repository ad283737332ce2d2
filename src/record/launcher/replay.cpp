
#include <cstdio>
#include <memory>
#include <mutex>

#include "kernelpack/record.hpp"
#include "record/launcher/session_host.hpp"
#include "record/model/tool.hpp"
#include "record/stand_ins/engine.h"
#include "system/loader.hpp"
#include "system/log.hpp"
#include "system/shared_library.hpp"
#include "system/this_process.hpp"
#include "toolchain/stand_in_layout.h"

namespace kp {
namespace {

/// The replay that `start_replay` switched on in this process.
struct OwnReplay {
  fs::path pack;
  ReplayOptions options;
  Environment changes;
  record::SessionHost host;

  ~OwnReplay() {
    for (const std::string& miss : host.is_owner() ? host.misses() : std::vector<std::string>()) {
      std::fputs(formatted("kernelpack: {}\n", miss).c_str(), stderr);
    }
  }
};

std::mutex own_replay_mutex;
std::unique_ptr<OwnReplay> own_replay;

void refuse_loaded_compilers() {
  for (const record::Compiler& compiler : record::compilers()) {
    const std::string name(compiler.file_name);
    if (!compiler.tool->is_program() && is_loaded(name)) {
      fail(ErrorKind::invalid_argument,
           "{} is already loaded, so it is too late to replay. Start the replay before importing "
           "any GPU framework, or use `kernelpack run`.",
           name);
    }
  }
}

/// Makes the stand-ins the libraries that their names, and paths too, find from now on.
void load_stand_ins(const record::SessionHost& host) {
  for (const fs::path& library : host.provided_libraries()) {
    load_globally(library);
  }

  const record::Session& session = host.session();
  const SharedLibrary redirector(session.toolkit() / "lib64" / KERNELPACK_REDIRECTOR_FILE);
  decltype(&kernelpack_redirect_dlopen) redirect = redirector["kernelpack_redirect_dlopen"];
  if (!redirect(session.folder().c_str())) {
    warn(
        "This system does not let a process redirect its own dlopen, so a compiler that is opened "
        "by its path will not be replayed. Use `kernelpack run`.");
  }
}

/// A launcher that asked for no key does not excuse its pack from the one that a program requires.
Environment require_key_in_session(const PublicKey& key) {
  const auto pack = environment(record::variable::replay);
  if (!pack) {
    return {};
  }
  record::open_for_replay(*pack, key);
  set_environment(record::variable::replay_key, key.text());
  return {{record::variable::replay_key, key.text()}};
}

}  // namespace

RunReport run_command(const fs::path& pack, std::span<const std::string> command,
                      const ReplayOptions& options) {
  const DeferredSignals signals;
  record::SessionHost host;
  host.prepare_replay(pack, options);
  RunReport report{.status = host.run(command, signals)};
  report.misses = host.misses();
  if (options.strict && report.status.exit_code == 0 && !report.misses.empty()) {
    report.status.exit_code = 1;
  }
  return report;
}

std::map<std::string, std::string> start_replay(const fs::path& pack,
                                                const ReplayOptions& options) {
  const std::scoped_lock lock(own_replay_mutex);
  if (own_replay) {
    if (own_replay->pack != fs::weakly_canonical(pack) || own_replay->options != options) {
      fail(ErrorKind::invalid_argument,
           "This process already replays {}. To use several packs, merge them.",
           own_replay->pack.string());
    }
    return own_replay->changes;
  }
  // The same script is recorded, run by a launcher and started again by multiprocessing.
  if (environment(KERNELPACK_SESSION_VARIABLE)) {
    return options.key ? require_key_in_session(*options.key) : Environment();
  }
  refuse_loaded_compilers();

  auto replay = std::make_unique<OwnReplay>();
  replay->pack = fs::weakly_canonical(pack);
  replay->options = options;
  replay->host.prepare_replay(pack, options);
  load_stand_ins(replay->host);

  const Environment old = current_environment();
  for (const auto& [name, value] : replay->host.variables()) {
    if (!old.contains(name) || old.at(name) != value) {
      set_environment(name, value);
      replay->changes[name] = value;
    }
  }
  own_replay = std::move(replay);
  return own_replay->changes;
}

std::vector<std::string> replay_misses() {
  const std::scoped_lock lock(own_replay_mutex);
  if (own_replay) {
    return own_replay->host.misses();
  }
  const auto session = environment(KERNELPACK_SESSION_VARIABLE);
  return session && environment(record::variable::replay) ? record::Session(*session).notes()
                                                          : std::vector<std::string>();
}

}  // namespace kp
