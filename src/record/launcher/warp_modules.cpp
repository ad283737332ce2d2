#include "record/launcher/warp_modules.hpp"

#include "core/attributes.hpp"
#include "core/target_choice.hpp"
#include "pack/modules.hpp"
#include "record/launcher/session_host.hpp"
#include "system/home.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

constexpr const char* hook_file = "sitecustomize.py";

/// kernelpack's Python package, which is in a build folder or is itself the installation.
std::optional<fs::path> find_package() {
  const auto start = find_installed("python/kernelpack/__init__.py");
  const auto found = start ? start : find_installed("__init__.py");
  return found ? std::optional(fs::absolute(found->parent_path())) : std::nullopt;
}

std::vector<std::string> read_lines(const fs::path& file) {
  const std::string text = read_file_if_present(file).value_or("");
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\0')) {
    if (!line.empty()) {
      lines.emplace_back(line);
    }
  }
  return lines;
}

}  // namespace

void add_python_hook(const Session& session, Environment& variables) {
  fs::create_directory(session.python_hook());
  fs::copy_file(installed_toolkit() / "python" / hook_file, session.python_hook() / hook_file);
  fs::create_directory_symlink(installed_toolkit() / "python/adapters",
                               session.python_hook() / "kernelpack-adapters");
  std::string& path = variables["PYTHONPATH"];
  path = session.python_hook().native() + (path.empty() ? "" : ":") + path;

  fs::create_directory(session.warp());
  if (const auto package = find_package()) {
    fs::create_directory_symlink(*package, session.warp() / "package");
  }
}

void prepare_warp_recording(const Session& session, const fs::path& pack,
                            const RecordOptions& options) {
  Session::deposit(session.warp() / "output", fs::absolute(pack).native());
  Session::deposit(session.warp() / "targets", join(names_of(options.targets), ","));
  if (options.keep_source) {
    Session::deposit(session.warp() / "keep_source", "");
  }
}

bool prepare_warp_replay(const Session& session, const Archive& pack) {
  bool is_needed = false;
  pack.for_each(module_section, [&](const Entry& module) {
    is_needed = is_needed || module_attribute(pack, module, attribute::warp_index).has_value();
  });
  if (is_needed) {
    Session::deposit(session.warp() / "needed", "");
  }
  return is_needed;
}

bool has_warp_drafts(const Session& session) {
  return !files_under(session.warp() / "drafts").empty();
}

std::optional<fs::path> build_warp_modules(const Session& session, RecordReport& report) {
  if (const auto trouble = read_file_if_present(session.warp() / "trouble")) {
    report.problems.push_back(
        formatted("Warp's kernels were kept as files of its cache, which suit only this kind of "
                  "device and no stubs. For modules, the application's Python needs kernelpack's "
                  "package and a Warp that it fits. {}",
                  *trouble));
  }
  if (!has_warp_drafts(session)) {
    return std::nullopt;
  }

  const std::string command[] = {read_file(session.warp() / "interpreter"),
                                 session.python_hook() / hook_file, session.folder()};
  const CommandStatus status = run_process(command, {.environment = environment_without_stand_ins(),
                                                     .forward_signals = true,
                                                     .output_to_errors = true});
  if (status.exit_code != 0) {
    report.problems.push_back(
        formatted("Warp's kernels were not all built, as {} ended with status {}.", command[0],
                  status.exit_code));
    report.status = report.status.exit_code == 0 ? status : report.status;
  }
  std::ranges::move(read_lines(session.warp() / "problems"), std::back_inserter(report.problems));

  fs::path modules = session.warp() / "modules.kpk";
  if (!is_file(modules)) {
    return std::nullopt;
  }
  report.warp_kernels = read_lines(session.warp() / "built").size();
  return modules;
}

}  // namespace kp::record
