#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/log.hpp"
#include "kernelpack/record.hpp"
#include "record/launcher/cache_files.hpp"
#include "record/launcher/rebuild.hpp"
#include "record/launcher/stage.hpp"
#include "record/model/command_line.hpp"

namespace kp {
namespace record {
namespace {

void collect_compilers(const Session& session, RecordingDraft& draft, RecordReport& report) {
  for (const fs::path& name : files_under(session.facts())) {
    draft.add_facts(name, decode_parts(read_file(session.facts() / name)));
  }
  for (const fs::path& name : files_under(session.loaded())) {
    if (find_compiler(name.native()) != nullptr) {
      draft.add_facts(name, {});
    } else if (name != device_runtime) {
      report.problems.push_back(
          formatted("{} was loaded, and is of a version that has no stand-in. Its compiles were "
                    "not recorded.",
                    fs::read_symlink(session.loaded() / name).string()));
    }
  }
}

void collect_session(const Session& session, bool keep_source, RecordingDraft& draft,
                     RecordReport& report) {
  std::size_t with_debug_data = 0;
  for (const fs::path& name : files_under(session.recordings())) {
    const Manifest manifest =
        draft.add_recording(decode_parts(read_file(session.recordings() / name)));
    if (manifest.is_worth_counting()) {
      ++report.compiles[std::string(manifest.compiler->title)];
      with_debug_data +=
          has_option(manifest.identity.options,
                     {"-G", "-g", "--device-debug", "-lineinfo", "--generate-line-info"});
    }
  }
  for (const fs::path& name : files_under(session.headers())) {
    draft.add_file({header_section, name}, source_label, read_file(session.headers() / name));
  }
  collect_compilers(session, draft, report);
  report.cache_files = collect_files(session, keep_source, draft);
  if (with_debug_data != 0) {
    warn("Debug options put build paths, and may put source, into the code of {}.",
         counted(with_debug_data, "recording"));
  }
}

/// Lets many launchers append to one pack, as the ranks of a job do. The pack itself is replaced,
/// so the lock is on its folder.
Descriptor lock_folder_of(const fs::path& pack) {
  Descriptor folder(::open(fs::absolute(pack).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (!folder || TEMP_FAILURE_RETRY(::flock(folder.get(), LOCK_EX)) != 0) {
    warn("Cannot lock the folder of {}. Do not append to it from two places at once.",
         pack.string());
  }
  return folder;
}

}  // namespace
}  // namespace record

RecordReport record_command(const fs::path& pack, std::span<const std::string> command,
                            const RecordOptions& options) {
  using namespace record;
  // What can be refused is refused now, and not after hours of the application.
  require_gpu_targets(options.targets);
  RecordingDraft draft(pack);
  if (options.append && fs::exists(pack)) {
    Archive(pack).verify();
  }

  Stage stage;
  stage.prepare_recording(options.keep_source || !options.targets.empty());
  const Session& session = stage.session();
  RecordReport report{
      .status = run_process(command, {.environment = stage.variables(), .forward_signals = true}),
      .problems = session.notes()};

  if (options.targets.empty()) {
    collect_session(session, options.keep_source, draft, report);
  } else {
    const fs::path with_source = session.folder() / "with-source.kpk";
    RecordingDraft first(with_source);
    collect_session(session, options.keep_source, first, report);
    first.commit();

    const Archive recorded(with_source);
    draft.copy(recorded, {.without_source = !options.keep_source});
    const RetargetReport rebuilt = rebuild_recordings(recorded, options.targets, draft);
    report.rebuilt = rebuilt.rebuilt;
    report.problems.insert(report.problems.end(), rebuilt.problems.begin(), rebuilt.problems.end());
  }

  if (report.status.exit_code != 0 && report.compiles.empty() && report.cache_files.empty()) {
    return report;
  }
  const Descriptor lock = options.append ? lock_folder_of(pack) : Descriptor();
  if (options.append && fs::exists(pack)) {
    draft.copy(Archive(pack), {.is_older = true});
  }
  draft.commit();
  report.written = true;
  return report;
}

}  // namespace kp
