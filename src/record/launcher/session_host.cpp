#include "record/launcher/session_host.hpp"

#include <algorithm>
#include <ranges>

#include "record/launcher/cache_files.hpp"
#include "record/launcher/frameworks.hpp"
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

/// Whether the environment names a toolkit with the files that frameworks check for.
bool names_usable_toolkit(bool needs_libdevice) {
  const auto root = environment("CUDA_PATH") ? environment("CUDA_PATH") : environment("CUDA_HOME");
  return root && is_file(fs::path(*root) / "include/cuda_runtime.h") &&
         (!needs_libdevice || is_file(fs::path(*root) / "nvvm/libdevice/libdevice.10.bc"));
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
  for (const Compiler& compiler : compilers()) {
    const fs::path name =
        fs::path(compiler.tool->is_program() ? "bin" : "lib64") / compiler.file_name;
    copy_program(installed / name, toolkit / name);
  }
  const fs::path redirector = "lib64/" KERNELPACK_REDIRECTOR_FILE;
  const fs::path engine = "lib64/" KERNELPACK_ENGINE_FILE;
  copy_program(installed / redirector, toolkit / redirector);
  fs::create_symlink(installed / engine, toolkit / engine);

  fs::create_directory(session_.loaded());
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
  for (const Framework& framework : frameworks()) {
    const fs::path cache = session_.caches() / framework.title;
    assign(framework.while_recording, cache, variables_);
    if (framework.cache_variable != nullptr) {
      variables_[framework.cache_variable] = cache;
    }
  }
}

void SessionHost::prepare_replay(const fs::path& pack_file, const ReplayOptions& options) {
  const Archive pack = open_for_replay(pack_file, options.key);
  pack_name_ = pack.name();
  copy_stand_ins();
  variables_[variable::replay] = fs::absolute(pack_file);
  if (options.key) {
    variables_[variable::replay_key] = options.key->text();
  }
  if (options.fallback) {
    variables_[variable::fallback] = "1";
  }

  restored_ = restore_files(pack, session_.caches(), /*with_source=*/false);
  if (restored_.contains(device_runtime)) {
    fs::rename(session_.caches() / device_runtime, session_.toolkit() / "lib64" / device_runtime);
  }
  if (prepare_warp_replay(session_, pack)) {
    fs::create_directories(session_.caches() / warp_title);  // What appears in it is a miss.
  }
  for (const Framework& framework : frameworks()) {
    const fs::path cache = session_.caches() / framework.title;
    assign(framework.while_replaying, cache, variables_);
    if (framework.cache_variable != nullptr && fs::exists(cache)) {
      variables_[framework.cache_variable] = cache;
    }
  }
  provide_compilers(pack, options.fallback);
  provide_toolkit(options.fallback);
}

void SessionHost::provide_compilers(const Archive& pack, bool fallback) {
  fs::create_directory(session_.provided());
  for (const Compiler& compiler : std::views::reverse(compilers())) {
    const std::string name(compiler.file_name);
    if (!pack.find({compiler_section, name})) {
      continue;
    }
    if (compiler.tool->is_program()) {
      // A real one becomes the stand-in anyway, and tells a fallback where it is.
      const std::string ours = session_.toolkit() / "bin";
      const std::string others = environment("PATH").value_or("/usr/bin:/bin");
      variables_["PATH"] = fallback ? others + ":" + ours : ours + ":" + others;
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

void SessionHost::provide_toolkit(bool fallback) {
  const bool replays_nvvm = fs::exists(session_.provided() / "libnvvm.so");
  const bool needs_real_headers = fallback && find_in_toolkit(ToolkitPart::headers);
  if (provided_libraries_.empty() || names_usable_toolkit(replays_nvvm) || needs_real_headers) {
    return;
  }

  for (const char* folder : {"include", "nvvm"}) {
    fs::create_directory_symlink(installed_toolkit() / folder, session_.toolkit() / folder);
  }
  variables_["CUDA_HOME"] = variables_["CUDA_PATH"] = session_.toolkit();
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
  std::ranges::copy(describe_cache_misses(session_, pack_name_, restored_),
                    std::back_inserter(misses));
  return misses;
}

}  // namespace kp::record
