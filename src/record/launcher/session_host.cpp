#include "record/launcher/session_host.hpp"

#include <algorithm>
#include <ranges>

#include "record/launcher/cache_files.hpp"
#include "record/launcher/programs.hpp"
#include "record/launcher/warp_modules.hpp"
#include "system/folders.hpp"
#include "system/home.hpp"
#include "system/text.hpp"
#include "system/this_process.hpp"
#include "toolchain/stand_in_layout.h"
#include "toolchain/toolkit.hpp"

namespace kp::record {
namespace {

/// A session's code must be allowed to run, and its path goes into lists and commands that
/// applications split without regard for quotes. A process that outlives the session keeps that
/// path, and must not find someone else's code under it.
fs::path make_session_folder() {
  const auto is_plain = [](char c) { return c > ' ' && c < 127 && !contains(":;$\"'\\", {&c, 1}); };
  for (const fs::path& parent : temporary_folders()) {
    if (!std::ranges::all_of(parent.native(), is_plain) || !allows_programs(parent)) {
      continue;
    }
    if (const auto own = private_part_of(parent)) {
      if (const auto folder = make_unique_folder(*own)) {
        return fs::canonical(*folder);
      }
    }
  }
  fail(
      ErrorKind::io,
      "Recording and replay need a temporary folder that may hold programs. Set TMPDIR to one with "
      "no spaces or colons in its path.");
}

void assign(const std::vector<Assignment>& assignments, const fs::path& folder,
            Environment& variables) {
  for (const Assignment& assignment : assignments) {
    variables[assignment.name] = replace_all(assignment.value, "{}", folder.native());
  }
}

void assign_for_all(std::vector<Assignment> Framework::* assignments, const Session& session,
                    Environment& variables) {
  for (const Framework& framework : frameworks()) {
    assign(framework.*assignments, session.caches() / framework.title, variables);
  }
}

/// Whether the environment names a toolkit with these files. Those who run its programs ask
/// CUDA_HOME first, and the others CUDA_PATH.
bool named_toolkit_has(const std::vector<fs::path>& files) {
  return std::ranges::all_of(files, [&](const fs::path& file) {
    const auto first = environment(file.parent_path() == "bin" ? "CUDA_HOME" : "CUDA_PATH");
    const auto second = environment(file.parent_path() == "bin" ? "CUDA_PATH" : "CUDA_HOME");
    const auto& root = first ? first : second;
    return root && is_file(*root / file);
  });
}

fs::path empty_pack_file(const Session& session) {
  return session.folder() / "empty.kpk";
}

fs::path make_empty_pack(const Session& session) {
  RecordingDraft(empty_pack_file(session)).commit();
  return empty_pack_file(session);
}

void copy_program(const fs::path& from, const fs::path& to) {
  fs::copy_file(from, to);
  fs::permissions(to, fs::perms::owner_all);
}

}  // namespace

fs::path installed_toolkit() {
  const auto engine = find_installed("libexec/kernelpack/toolkit/lib64/" KERNELPACK_ENGINE_FILE);
  if (!engine) {
    fail(ErrorKind::not_found,
         "The stand-ins are missing: there is no libexec/kernelpack/toolkit. Install kernelpack "
         "again, or set KERNELPACK_HOME to the folder that holds libexec.");
  }
  return fs::absolute(engine->parent_path().parent_path());
}

SessionHost::SessionHost()
    : session_(make_session_folder()),
      owner_(process_id()),
      variables_(environment_without_stand_ins()) {}

SessionHost::~SessionHost() {
  if (is_owner()) {
    std::error_code ignored;
    fs::remove_all(session_.folder(), ignored);
  }
}

bool SessionHost::is_owner() const {
  return owner_ == process_id();
}

void SessionHost::copy_stand_ins() {
  const fs::path installed = installed_toolkit();
  const fs::path toolkit = session_.toolkit();
  fs::create_directories(toolkit / "bin");
  fs::create_directories(toolkit / "lib64");

  // Copies, since clients look for the rest of a toolkit beside a compiler's real path.
  copy_program(installed / "bin/nvcc", toolkit / "bin/nvcc");
  for (const Compiler& compiler : compilers()) {
    if (!compiler.tool->is_program()) {
      copy_program(installed / "lib64" / compiler.file_name,
                   toolkit / "lib64" / compiler.file_name);
    }
  }
  const fs::path redirector = "lib64/" KERNELPACK_REDIRECTOR_FILE;
  const fs::path engine = "lib64/" KERNELPACK_ENGINE_FILE;
  copy_program(installed / redirector, toolkit / redirector);
  fs::create_symlink(installed / engine, toolkit / engine);

  for (const fs::path& folder :
       {session_.loaded(), session_.products(), session_.adapters(), session_.entry_marks()}) {
    fs::create_directory(folder);
  }
  Session::deposit(session_.whole_mark(), "");

  std::string& auditors = variables_["LD_AUDIT"];
  auditors += (auditors.empty() ? "" : ":") + (toolkit / redirector).native();
  variables_[KERNELPACK_SESSION_VARIABLE] = session_.folder();
  add_python_hook(session_, variables_);
}

void SessionHost::prepare_recording(bool keep_source) {
  copy_stand_ins();
  for (const fs::path& folder : {session_.recordings(), session_.facts(), session_.headers()}) {
    fs::create_directory(folder);
  }
  if (const auto library = find_in_toolkit(ToolkitPart::device_runtime)) {
    fs::create_symlink(*library, session_.toolkit() / "lib64" / device_runtime);
  }

  if (keep_source) {
    variables_[variable::keep_source] = "1";
  }
  prepare_programs_for_recording(session_, variables_);
  assign_for_all(&Framework::while_recording, session_, variables_);
  move_build_folders([](const Framework&) { return true; });
  for (const FrameworkCache& cache : caches_of(session_)) {
    take_over(cache);
  }
}

void SessionHost::move_build_folders(const std::function<bool(const Framework&)>& is_wanted) {
  for (const Framework& framework : frameworks()) {
    if (framework.build_variable != nullptr && is_wanted(framework)) {
      variables_[framework.build_variable] = session_.caches() / framework.title;
    }
  }
}

/// Has a framework keep all its work in the session, and brings its adapter in.
void SessionHost::take_over(const FrameworkCache& cache) {
  const Framework& framework = cache.framework();
  variables_[framework.cache_variable] = cache.folder();
  assign(framework.cache_settings, cache.folder(), variables_);
  if (framework.has_adapter()) {
    Session::deposit(session_.adapters() / framework.title, cache.folder().native());
  }
}

void SessionHost::prepare_replay(const fs::path& pack_file, const ReplayOptions& options) {
  if (pack_file.empty() && (!options.fallback || options.strict || options.key)) {
    fail(ErrorKind::invalid_argument,
         "Name a pack. Only a fallback that is not strict and requires no key can do without one.");
  }
  const fs::path file = pack_file.empty() ? make_empty_pack(session_) : pack_file;
  const Archive& pack = pack_.emplace(open_for_replay(file, options.key));

  copy_stand_ins();
  variables_[variable::replay] = fs::absolute(file);
  if (options.key) {
    variables_[variable::replay_key] = options.key->text();
  }
  if (options.fallback) {
    variables_[variable::fallback] = "1";
  } else if (options.strict) {
    variables_[variable::strict] = "1";
  }

  // What the pack knows nothing of is left alone, unless its misses are wanted or can be shared.
  const bool watches_all = options.strict || (options.fallback && environment("KERNELPACK_REMOTE"));
  if (watches_all) {
    watch_all_programs(session_, variables_);
  }
  assign_for_all(&Framework::while_replaying, session_, variables_);
  move_build_folders([&](const Framework& framework) {
    return watches_all || find_setting(pack, setting::cache, framework.title);
  });

  supply_programs(session_, pack, options.fallback, variables_);
  provide_caches(pack, watches_all);
  provide_libraries(pack);
  provide_toolkit(pack, options.fallback);

  // What appears in Warp's cache is a miss.
  const FrameworkCache warp(*find_framework(warp_title), session_);
  if (prepare_warp_replay(session_, pack) || options.strict) {
    take_over(warp);
  }
}

void SessionHost::provide_caches(const Archive& pack, bool watches_all) {
  refuse_stray_files(pack);
  for (const FrameworkCache& cache : caches_of(session_)) {
    const Framework& framework = cache.framework();
    if (find_setting(pack, setting::cache, framework.title) ||
        (watches_all && framework.has_adapter())) {
      take_over(cache);
    }

    // The packs of release 0.1.0 have files, and no settings.
    const CacheChoice at_once{.with_sought = !is_restored_on_demand(pack, framework)};
    if (!cache.restore(pack, at_once).empty()) {
      variables_[framework.cache_variable] = cache.folder();
    }
  }
}

void SessionHost::provide_libraries(const Archive& pack) {
  fs::create_directory(session_.provided());
  for (const Compiler& compiler : std::views::reverse(compilers())) {
    const std::string name(compiler.file_name);
    if (compiler.tool->is_program() || !pack.find({compiler_section, name})) {
      continue;
    }

    // Clients ask for a library with its version or without.
    provided_libraries_.push_back(session_.toolkit() / "lib64" / name);
    const fs::path stand_in = provided_libraries_.back().lexically_relative(session_.provided());
    std::error_code newer_has_it;
    fs::create_symlink(stand_in, session_.provided() / name);
    fs::create_symlink(stand_in, session_.provided() / fs::path(name).stem(), newer_has_it);
  }
}

void SessionHost::provide_toolkit(const Archive& pack, bool fallback) {
  const fs::path toolkit = session_.toolkit();
  restore_toolkit_file(pack, device_runtime, toolkit / "lib64");
  const bool has_libdevice = restore_toolkit_file(pack, libdevice, toolkit / "nvvm/libdevice");

  // The files that the recorded frameworks check for.
  std::vector<fs::path> needed;
  if (!provided_libraries_.empty()) {
    needed.emplace_back("include/cuda_runtime.h");
  }
  if (has_libdevice || fs::exists(session_.provided() / "libnvvm.so")) {
    needed.push_back(fs::path("nvvm/libdevice") / libdevice);
  }
  for (const char* name : {"nvcc", "cuobjdump"}) {
    if (find_setting(pack, setting::program, name)) {
      needed.push_back(fs::path("bin") / name);
    }
  }
  if (named_toolkit_has(needed) || (fallback && find_in_toolkit(ToolkitPart::headers))) {
    return;
  }

  fs::create_directory_symlink(installed_toolkit() / "include", toolkit / "include");
  if (!has_libdevice) {
    fs::create_directory_symlink(installed_toolkit() / "nvvm", toolkit / "nvvm");
  }
  variables_["CUDA_HOME"] = variables_["CUDA_PATH"] = toolkit;
}

CommandStatus SessionHost::run(std::span<const std::string> command,
                               const DeferredSignals& signals) const {
  if (const int signal = signals.signal(); signal != 0) {
    return {128 + signal, signal};
  }
  return run_process(command, {.environment = variables_, .forward_signals = true});
}

std::vector<std::string> SessionHost::misses() const {
  std::vector<std::string> misses = session_.notes();
  if (pack_) {
    std::ranges::copy(describe_cache_misses(session_, *pack_), std::back_inserter(misses));
  }
  for (std::string& miss : misses) {
    miss = replace_all(miss, empty_pack_file(session_).native(), "The empty pack");
  }
  return misses;
}

}  // namespace kp::record
