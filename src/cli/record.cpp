#include <algorithm>

#include "cli/building.hpp"
#include "cli/commands.hpp"
#include "cli/recordings.hpp"
#include "record/model/tool.hpp"
#include "system/log.hpp"
#include "system/signals.hpp"

namespace kp::cli {
namespace {

/// "2 NVRTC compiles" or "1 nvJitLink link".
std::string counted_calls(std::size_t count, std::string_view title) {
  const auto title_of = [](const record::Compiler& compiler) { return compiler.tool->title; };
  const record::Tool& tool = *std::ranges::find(record::compilers(), title, title_of)->tool;
  return counted(count, formatted("{} {}", title, tool.work));
}

std::string recording_summary(const RecordReport& report, const std::string& pack) {
  if (!report.written && !report.problems.empty()) {
    return formatted("Nothing could be recorded, so {} was not written.", pack);
  }
  if (!report.written) {
    return formatted("The command failed before it compiled anything, so {} was not written.",
                     pack);
  }

  std::vector<std::string> amounts;
  amounts.reserve(report.compiles.size() + report.cache_files.size() + 1);
  for (const auto& [compiler, count] : report.compiles) {
    amounts.push_back(counted_calls(count, compiler));
  }
  if (report.warp_kernels != 0) {
    amounts.push_back(counted(report.warp_kernels, "Warp kernel"));
  }
  for (const auto& [framework, count] : report.cache_files) {
    amounts.push_back(counted(count, framework + " file"));
  }
  if (amounts.empty() && !report.problems.empty()) {
    return formatted("Recorded nothing in {}.", pack);
  }
  if (amounts.empty()) {
    return formatted("Recorded nothing in {}: the command called no compiler that can be seen.",
                     pack);
  }
  return formatted("Recorded {} in {}{}.", enumerate(amounts), pack,
                   report.rebuilt == 0
                       ? ""
                       : formatted(", and built {} more for other targets", report.rebuilt));
}

int run_record(const Arguments& arguments) {
  const std::string pack = arguments.required("-o");
  RecordOptions options{.append = arguments.has("--append"),
                        .keep_source = arguments.has("--keep-source")};
  if (arguments.has("--target")) {
    options.targets = chosen_targets(arguments);
  }

  CommandStatus status;
  {
    // A signal ends this process only after the summary.
    const DeferredSignals signals;
    const RecordReport report = record_command(pack, arguments.command(), options);
    write_log(recording_summary(report, pack));
    list_messages("warning: The recording is not complete.", report.problems);
    status = report.status;
  }
  return pass_status_on(status);
}

}  // namespace

Command recording_command() {
  return {.name = "record",
          .usage = "-o PACK [--append] [--keep-source] [--target T,...] -- COMMAND...",
          .summary = "Run an application, and keep all that it compiles.",
          .flags = {{"-o --output", "PACK", "The pack to write."},
                    {"--append", "", "Add to the pack instead of replacing it."},
                    {"--keep-source", "", "Store the source too, for `retarget`."},
                    {"--target", "T,...", "Build for these as well; cpu is for Warp's kernels."}},
          .takes_command = true,
          .run = run_record};
}

}  // namespace kp::cli
