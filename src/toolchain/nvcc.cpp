#include "toolchain/nvcc.hpp"

#include <algorithm>
#include <cstring>

#include "system/home.hpp"
#include "system/text.hpp"
#include "toolchain/stand_in_layout.h"
#include "toolchain/toolkit.hpp"

namespace kp {
namespace {

/// They would change the code, or write files, without being part of the request. The last two
/// would bring in a recording's stand-ins.
constexpr const char* withheld_variables[] = {
    "NVCC_PREPEND_FLAGS",  "NVCC_APPEND_FLAGS",   "INCLUDES", "SYSTEM_INCLUDES",
    "CUDAFE_FLAGS",        "PTXAS_FLAGS",         "CPATH",    "CPLUS_INCLUDE_PATH",
    "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "LD_AUDIT", KERNELPACK_SESSION_VARIABLE};

Environment tool_environment() {
  Environment variables = current_environment();
  for (const char* name : withheld_variables) {
    variables.erase(name);
  }
  variables["LC_ALL"] = "C";
  variables["SOURCE_DATE_EPOCH"] = "0";
  variables["TMPDIR"] = ".";
  return variables;
}

/// Splits a line of a dry run as its shell would, as far as nvcc's own quoting goes.
std::vector<std::string> dry_run_words(std::string_view line) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (const char c : trim(line)) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c != ' ' || quoted) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

int macro_value(const ToolCommand& command, std::string_view prefix) {
  const auto found = std::ranges::find_if(
      command.words, [&](const std::string& word) { return word.starts_with(prefix); });
  return found == command.words.end() ? 0
                                      : parse_number<int>(found->substr(prefix.size())).value_or(0);
}

void check_tools(const NvccTools& tools) {
  if (tools.program.empty()) {
    require_in_toolkit(ToolkitPart::nvcc);
  }
  if (!is_file(tools.host_compiler)) {
    fail(ErrorKind::not_found,
         "nvcc needs a host compiler, and {} was not found. Install g++, or name another with "
         "-ccbin.",
         tools.host_compiler.empty() ? "gcc" : tools.host_compiler.string());
  }
  // To learn the host compiler's version, nvcc does run it, through a shell.
  for (const fs::path& program : {tools.program, tools.host_compiler}) {
    if (program.native().find_first_of("\"$`\\\n") != std::string::npos) {
      fail(ErrorKind::unsupported, "nvcc cannot work with {:?}: its shell would misread that path.",
           program.native());
    }
  }
}

}  // namespace

NvccTools find_nvcc_tools(const std::optional<std::string>& host_compiler) {
  NvccTools tools;
  if (const auto nvcc = find_in_toolkit(ToolkitPart::nvcc)) {
    tools.program = fs::weakly_canonical(*nvcc);
  }

  const auto named = host_compiler ? host_compiler : environment("NVCC_CCBIN");
  if (named && contains(*named, "/")) {
    std::error_code absent;
    tools.host_compiler = fs::absolute(fs::is_directory(*named, absent) ? fs::path(*named) / "gcc"
                                                                        : fs::path(*named));
  } else {
    tools.host_compiler = find_on_path(named.value_or("gcc")).value_or(named.value_or(""));
  }
  return tools;
}

std::vector<fs::path> programs_behind(const fs::path& nvcc) {
  const fs::path root = nvcc.parent_path().parent_path();
  return {root / "nvvm/bin/cicc", root / "nvvm/libdevice/libdevice.10.bc", root / "bin/ptxas"};
}

bool ToolCommand::has(std::string_view word) const {
  return std::ranges::count(words, word) > 0;
}

std::string& ToolCommand::value_of(std::string_view flag) {
  const auto found = std::ranges::find(words, flag);
  if (words.end() - found < 2) {
    fail(ErrorKind::unsupported,
         "This nvcc runs {} without {}, so kernelpack cannot drive it. Use another toolkit.",
         words.front(), flag);
  }
  return found[1];
}

NvccPlan::NvccPlan(const NvccTools& tools, std::span<const std::string> flags)
    : environment_(tool_environment()) {
  check_tools(tools);
  ToolCommand ask{{tools.program, "--dryrun", "-ccbin", tools.host_compiler,
                   "-Wno-deprecated-gpu-targets", std::string(source_name)}};
  std::ranges::copy(flags, std::back_inserter(ask.words));
  const ToolReport answer = run(ask);
  if (!answer.succeeded) {
    std::vector<std::string> complaints;
    for (const std::string_view line : split(trim(answer.messages), '\n')) {
      if (!line.starts_with("#$")) {
        complaints.emplace_back(line);
      }
    }
    fail(ErrorKind::compile, "{} cannot compile with {}:\n{}", tools.program.string(),
         join(flags, " "), join(complaints, "\n"));
  }

  read_dry_run(answer.messages);
  if (preprocess.words.empty() || compile.words.empty()) {
    fail(
        ErrorKind::unsupported,
        "{} --dryrun does not show its stages, so kernelpack cannot drive it. Use another toolkit.",
        tools.program.string());
  }
  // For an Arm host. A pack's kernels must not depend on where they were built.
  if (std::erase(compile.words, "--unsigned_chars") != 0) {
    preprocess.words.emplace_back("-fsigned-char");
  }

  version_ = 10 * macro_value(preprocess, "-D__CUDACC_VER_MAJOR__=") +
             macro_value(preprocess, "-D__CUDACC_VER_MINOR__=");
  require_recent(ToolkitPart::nvcc, tools.program, version_);

  for (const ToolCommand* command : {&compile, &assemble}) {
    const fs::path program = command->words.empty() ? "" : command->words.front();
    if (!program.empty() && !is_file(program) &&
        find_on_path(program.native(), environment_["PATH"]).empty()) {
      fail(ErrorKind::not_found,
           "The toolkit of {} is incomplete: it lacks {}. Install a whole one, or run `pip install "
           "nvidia-cuda-nvcc nvidia-nvvm`.",
           tools.program.string(), program.filename().string());
    }
  }
}

void NvccPlan::read_dry_run(std::string_view text) {
  constexpr std::string_view prompt = "#$ ";
  for (std::string_view line : split(text, '\n')) {
    if (!line.starts_with(prompt)) {
      continue;
    }
    line.remove_prefix(prompt.size());

    const std::string_view name = line.substr(0, line.find('='));
    if (name.size() < line.size() && std::ranges::all_of(name, is_word_character)) {
      (name == "TOP" ? toolkit_ : environment_[std::string(name)]) = line.substr(name.size() + 1);
      continue;
    }

    ToolCommand command{dry_run_words(line)};
    command.words.front() =
        replace_all(command.words.front(), "$CICC_PATH", environment_["CICC_PATH"]);
    const fs::path program = fs::path(command.words.front()).filename();
    if (program == "cicc") {
      compile = std::move(command);
    } else if (program == "ptxas" && command.has("-o")) {
      assemble = std::move(command);
    } else if (command.has("-E")) {
      preprocess = std::move(command);
    }
  }
}

ToolReport NvccPlan::run(const ToolCommand& command, ProcessOptions options) const {
  options.environment = environment_;
  options.output_file = options.error_file = folder() / "messages";
  if (options.working_folder.empty()) {
    options.working_folder = folder();
  } else {
    options.environment["TMPDIR"] = folder();
  }
  const CommandStatus status = run_process(command.words, options);

  ToolReport report{status.exit_code == 0, read_file(options.error_file)};
  fs::remove(options.error_file);
  if (status.signal != 0) {
    report.messages +=
        formatted("\n{} crashed: {}.", command.words.front(), describe_signal(status.signal));
  }
  return report;
}

}  // namespace kp
