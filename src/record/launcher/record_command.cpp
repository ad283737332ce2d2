#include "kernelpack/record.hpp"
#include "record/launcher/cache_files.hpp"
#include "record/launcher/pack_output.hpp"
#include "record/launcher/rebuild.hpp"
#include "record/launcher/session_host.hpp"
#include "record/launcher/warp_modules.hpp"
#include "record/model/command_line.hpp"
#include "system/log.hpp"

namespace kp {
namespace record {
namespace {

/// Fills in what the report says of the session's contents.
void describe_session(const Session& session, RecordReport& report) {
  report.problems = session.notes();
  report.cache_files = count_cache_files(session);

  std::size_t with_debug_data = 0;
  for (const fs::path& name : files_under(session.recordings())) {
    const Parts parts = decode_parts(read_file(session.recordings() / name));
    const Manifest manifest = decode_manifest(parts.at(manifest_label));
    const Tool& tool = *manifest.compiler->tool;
    if (manifest.is_worth_counting()) {
      ++report.compiles[std::string(tool.title)];
      with_debug_data +=
          has_option(manifest.identity.options,
                     {"-G", "-g", "--device-debug", "-lineinfo", "--generate-line-info"});
    }
  }
  if (with_debug_data != 0) {
    warn("Debug options put build paths, and may put source, into the code of {}.",
         counted(with_debug_data, "recording"));
  }

  for (const fs::path& name : files_under(session.loaded())) {
    if (find_compiler(name.native()) == nullptr && name != device_runtime && name != libdevice) {
      report.problems.push_back(
          formatted("{} was loaded, and is of a version that has no stand-in. Its compiles were "
                    "not recorded.",
                    fs::read_symlink(session.loaded() / name).string()));
    }
  }
}

void collect_compilers(const Session& session, RecordingDraft& draft) {
  for (const fs::path& name : files_under(session.facts())) {
    draft.add_facts(name, decode_parts(read_file(session.facts() / name)));
  }
  for (const fs::path& name : files_under(session.loaded())) {
    if (find_compiler(name.native()) != nullptr) {
      draft.add_facts(name, {});
    }
  }
}

void collect_settings(const Session& session, RecordingDraft& draft) {
  for (const fs::path& name : files_under(session.settings())) {
    if (!name.native().starts_with(setting::cache)) {
      draft.add_setting(name, read_file(session.settings() / name));
    }
  }
  for (const auto& [framework, count] : count_cache_files(session)) {
    const std::string name = setting::cache + framework;
    draft.add_setting(name, read_file_if_present(session.settings() / name).value_or(""));
  }
  for (const Framework& framework : frameworks()) {
    if (framework.build_variable != nullptr && fs::exists(session.caches() / framework.title)) {
      draft.add_setting(setting::cache + std::string(framework.title), "");
    }
  }
}

void collect_session(const Session& session, bool keep_source, RecordingDraft& draft) {
  for (const fs::path& name : files_under(session.recordings())) {
    Parts parts = decode_parts(read_file(session.recordings() / name));
    std::erase_if(parts,
                  [&](const auto& part) { return !keep_source && is_source_label(part.first); });
    draft.add_recording(parts);
  }
  if (keep_source) {
    for (const fs::path& name : files_under(session.headers())) {
      draft.add_file({header_section, name}, source_label, read_file(session.headers() / name));
    }
  }

  collect_compilers(session, draft);
  collect_settings(session, draft);
  collect_files(session, keep_source, draft);
}

/// Builds the session's recordings for other GPUs.
Rebuilt rebuild_session(const Session& session, std::span<const Target> targets,
                        const DeferredSignals& signals, RecordReport& report) {
  const fs::path with_source = session.folder() / "with-source.kpk";
  RecordingDraft source_draft(with_source);
  collect_session(session, /*keep_source=*/true, source_draft);
  source_draft.commit();

  const fs::path results = session.folder() / "rebuilt";
  fs::create_directory(results);
  Rebuilt rebuilt = rebuild_recordings(Archive(with_source), targets, results, signals);
  report.rebuilt = rebuilt.report.rebuilt;
  std::ranges::copy(rebuilt.report.problems, std::back_inserter(report.problems));
  return rebuilt;
}

/// Does the compiling that follows a recording, and writes the output with all that there is.
void build_and_write(const Session& session, const RecordOptions& options,
                     const DeferredSignals& signals, PackOutput& output, RecordReport& report) {
  std::optional<fs::path> warp_modules;
  Rebuilt rebuilt;
  const auto write = [&] {
    output.write([&](RecordingDraft& draft) {
      collect_session(session, options.keep_source, draft);
      if (warp_modules) {
        draft.copy(Archive(*warp_modules), {});
      }
      rebuilt.add_to(draft);
    });
    report.written = true;
  };

  // The application's own compiles are made safe first, whatever becomes of the builds. Warp's
  // cache is set aside meanwhile, since an append would keep for good what modules replace.
  if (has_warp_drafts(session) && !report.compiles.empty()) {
    const fs::path cache = session.caches() / warp_title;
    const fs::path aside = session.warp() / "cache";
    std::error_code has_no_cache;
    fs::rename(cache, aside, has_no_cache);
    write();
    fs::rename(aside, cache, has_no_cache);
  }
  warp_modules = build_warp_modules(session, report);
  report.cache_files = count_cache_files(session);
  write();

  std::vector<Target> gpus = options.targets;
  const auto is_cpu = [](Target target) { return !target.is_gpu(); };
  if (std::erase_if(gpus, is_cpu) != 0 && !report.compiles.empty()) {
    report.problems.emplace_back(
        "Only Warp's kernels are built for cpu. The other recordings answer NVIDIA's compilers.");
  }
  if (gpus.empty()) {
    return;
  }
  try {
    rebuilt = rebuild_session(session, gpus, signals, report);
    if (!rebuilt.files.empty()) {
      write();
    }
  } catch (const std::exception& error) {
    fail(ErrorKind::io, "{} The recording is kept in {}, without the other targets.", error.what(),
         output.file().string());
  }
}

}  // namespace
}  // namespace record

RecordReport record_command(const fs::path& pack, std::span<const std::string> command,
                            const RecordOptions& options) {
  using namespace record;
  // What can be refused is refused now, and not after hours of the application.
  PackOutput output(pack, options.append);

  const DeferredSignals signals;
  SessionHost host;
  host.prepare_recording(options.keep_source || !options.targets.empty());
  const Session& session = host.session();
  prepare_warp_recording(session, pack, options);
  RecordReport report{.status = host.run(command, signals)};

  // With nothing to show for a run that went wrong, an older pack is worth more.
  describe_session(session, report);
  const bool went_wrong = report.status.exit_code != 0 || is_file(session.loss_mark()) ||
                          !is_file(session.whole_mark());
  if (went_wrong && report.compiles.empty() && report.cache_files.empty() &&
      !has_warp_drafts(session)) {
    return report;
  }

  build_and_write(session, options, signals, output, report);
  tell_of_interruption(signals, output.file());
  output.require_in_place();
  return report;
}

}  // namespace kp
