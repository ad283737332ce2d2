#include "cli/python_sources.hpp"

#include "system/home.hpp"
#include "system/log.hpp"
#include "system/process.hpp"

namespace kp::cli {
namespace {

/// The first argument takes the current folder's place on the path.
constexpr const char* python_start = R"(
import importlib.util, sys
sys.path[:1] = filter(None, [sys.argv.pop(1)])
if importlib.util.find_spec("kernelpack") is None:
    sys.exit(127)
importlib.import_module("kernelpack._build_worker").main()
)";
constexpr int package_missing = 127;

fs::path find_python() {
  if (const auto chosen = environment("KERNELPACK_PYTHON")) {
    return *chosen;
  }
  if (const auto note = find_installed("python/interpreter.txt")) {
    return read_file(*note);  // In a build folder, the one that the package was built for.
  }
  return "python3";
}

/// What the program prints goes to standard error.
CommandStatus run_python(std::span<const std::string> command) {
  try {
    return run_process(command, {.environment = current_environment(), .output_to_errors = true});
  } catch (const Error& error) {
    fail(ErrorKind::not_found, "{} Set KERNELPACK_PYTHON to the Python that builds Python sources.",
         error.what());
  }
}

/// A report is pairs of a label and a text, each ended by a zero byte.
BuildSummary read_report(const std::string& report) {
  BuildSummary summary;
  const auto parts = split(report, '\0');
  for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
    const std::string_view label = parts[i];
    const std::string_view text = parts[i + 1];
    if (label == "error") {
      fail(ErrorKind::compile, "{}", text);
    } else if (label == "warning") {
      report_warning(text);
    } else if (label == "log") {
      summary.log = text;
    } else if (label == "header") {
      summary.headers.emplace_back(text);
    } else if (label == "compiled" || label == "cached") {
      (label == "cached" ? summary.cached : summary.compiled) =
          parse_number<std::size_t>(text).value_or(0);
    }
  }
  return summary;
}

BuildSummary run_worker(const fs::path& pack, std::span<const std::string> job) {
  const TemporaryFolder folder;
  const fs::path report = folder.path() / "report";
  const fs::path python = find_python();
  const auto package = find_installed("python/kernelpack");
  std::vector<std::string> words = {python,
                                    "-c",
                                    python_start,
                                    package ? package->parent_path() : "",
                                    "--report=" + report.string(),
                                    "--pack=" + pack.string()};
  words.insert(words.end(), job.begin(), job.end());

  const auto [exit_code, signal] = run_python(words);
  if (exit_code == package_missing) {
    fail(ErrorKind::not_found,
         "Python sources need kernelpack's Python package, which {} lacks. Install it with: pip "
         "install 'kernelpack[warp]' (or [numba]), or set KERNELPACK_PYTHON.",
         python.string());
  }
  if (exit_code != 0 || !is_file(report)) {
    fail(ErrorKind::compile, "{} stopped with {} {} before the work was done.", python.string(),
         signal != 0 ? "signal" : "status", signal != 0 ? signal : exit_code);
  }
  return read_report(read_file(report));
}

}  // namespace

bool is_python_source(const fs::path& file) {
  return file.extension() == ".py";
}

BuildSummary build_in_python(const Arguments& arguments, const fs::path& file,
                             const std::vector<Target>& targets) {
  std::vector<std::string> words;
  for (const std::string& package : arguments.values("-m")) {
    words.push_back("--package=" + package);
  }
  for (const std::string& source : arguments.operands()) {
    words.push_back("--source=" + source);
  }
  for (const Target target : targets) {
    words.push_back("--target=" + target.name());
  }
  for (const std::string& flag : arguments.compiler_options().flags()) {
    words.push_back("--flag=" + flag);
  }
  for (const char* flag : {"-j", "--timeout", "--block-dim"}) {
    if (arguments.has(flag)) {
      words.insert(words.end(), {flag, std::to_string(arguments.number(flag, 1, 0))});
    }
  }
  for (const char* flag : {"--no-cache", "--no-listings"}) {
    if (arguments.has(flag)) {
      words.emplace_back(flag);
    }
  }
  return run_worker(file, words);
}

std::string write_stubs_in_python(const fs::path& pack, const fs::path& source,
                                  const fs::path& output) {
  const std::string job[] = {"--source=" + source.string(), "--stubs=" + output.string()};
  return run_worker(pack, job).log;
}

}  // namespace kp::cli
