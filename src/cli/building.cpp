#include "cli/building.hpp"

#include <algorithm>
#include <cstdio>
#include <set>

#include "core/nvcc_flags.hpp"
#include "core/target_choice.hpp"
#include "pack/outputs.hpp"
#include "system/this_process.hpp"
#include "toolchain/host_compiler.hpp"

namespace kp::cli {
namespace {

void show_progress(const BuildProgress& progress) {
  // The cursor returns to the start, so that a message can take the line's place.
  const std::string line =
      progress.done == progress.total
          ? ""
          : formatted("[{}/{}] {}", progress.done, progress.total, printable(progress.finished));
  show_log(formatted("\033[K{}\r", line));
}

CodeType output_type(const fs::path& file) {
  constexpr CodeType written[] = {CodeType::ptx, CodeType::cubin, CodeType::ltoir, CodeType::fatbin,
                                  CodeType::shared_object};
  const auto type = code_type_of(file);
  if (std::ranges::count(written, type) == 0) {
    fail_usage(
        "The extension of {} must say what to make: .ptx, .cubin, .ltoir, .fatbin, .so or .kpk.",
        file.string());
  }
  return *type;
}

}  // namespace

std::vector<Flag> building_flags(std::string_view output_help, std::string_view target_help,
                                 std::vector<Flag> more) {
  std::vector<Flag> flags = {
      {"-o --output", "FILE", output_help},
      {"--target -arch --gpu-architecture", "T,...", target_help},
      {"-j --jobs", "N", "How many compilers run at once; by default one on each core."},
      {"--timeout", "SECONDS", "Stop a compiler that takes longer; by default 1800."},
      {"--no-cache", "", "Neither read nor write the cache."},
      {"--depfile -MF --dependency-output", "FILE",
       "Write a Makefile rule with every header that was read."},
      {"-MT --dependency-target-name", "NAME", "That rule's target; by default the output."},
  };
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

BuildOptions build_options(const Arguments& arguments) {
  BuildOptions how{.cache = {.enabled = !arguments.has("--no-cache")},
                   .jobs = static_cast<unsigned>(arguments.number("-j", 1, 0))};
  if (arguments.has("--timeout")) {
    how.timeout = std::chrono::seconds(arguments.number("--timeout", 1, 0));
  }
  if (errors_go_to_terminal()) {
    how.progress = show_progress;
  }
  return how;
}

std::vector<Target> chosen_targets(const Arguments& arguments, std::string_view fallback) {
  return as_usage([&] {
    std::vector<std::string> names = arguments.values("--target");
    std::ranges::move(names_of(generated_targets(arguments.compiler_options())),
                      std::back_inserter(names));
    if (names.empty()) {
      names.push_back(fallback.empty() ? arguments.required("--target") : std::string(fallback));
    }
    return Target::parse_list(join(names, ","));
  });
}

fs::path output_file(const Arguments& arguments) {
  fs::path file = arguments.required("-o");
  for (const std::string& input : arguments.operands()) {
    std::error_code absent;
    if (fs::equivalent(input, file, absent)) {
      fail_usage("{} is an input, and the output would replace it.", file.string());
    }
  }
  return file;
}

void write_depfile(const Arguments& arguments, const std::vector<fs::path>& headers) {
  const auto depfile = arguments.value("--depfile");
  if (!depfile) {
    return;
  }
  std::set<fs::path> files;
  const auto add = [&](const fs::path& file) { files.insert(fs::weakly_canonical(file)); };
  std::ranges::for_each(arguments.operands(), add);
  std::ranges::for_each(headers, add);

  std::string rule =
      escaped_for_make(arguments.value("-MT").value_or(arguments.required("-o"))) + ":";
  for (const fs::path& file : files) {
    rule += " \\\n  " + escaped_for_make(file);
  }
  write_file(replaceable(*depfile, OutputKind::other), rule + "\n");
}

void show_log(std::string_view log) {
  std::fwrite(log.data(), 1, log.size(), stderr);
}

void build_file(const Arguments& arguments, Request request, bool stop_early) {
  const fs::path file = output_file(arguments);
  const std::vector<Target> targets = chosen_targets(arguments);
  const std::optional<CodeType> type =
      file.extension() == ".kpk" ? std::nullopt : std::optional(output_type(file));
  if (type && type != CodeType::fatbin && targets.size() > 1) {
    fail_usage("{} holds one target. For several, write a .fatbin or a .kpk.", file.string());
  }
  if (type) {
    replaceable(file, type == CodeType::ptx ? OutputKind::ptx : OutputKind::other);
  }

  std::ranges::transform(arguments.operands(), std::back_inserter(request.inputs),
                         Source::from_file);
  if (!type) {
    const ModuleDefinition module{fs::path(request.inputs.front().name).stem(), request.inputs,
                                  request.options};
    const BuildSummary summary =
        build_pack({&module, 1}, file, {targets}, build_options(arguments));
    show_log(summary.log);
    return write_depfile(arguments, summary.headers);
  }

  std::vector<Request> requests;
  for (const Target target : targets) {
    request.target =
        type == CodeType::ptx && target.is_gpu() ? with_kind(target, Target::Kind::ptx) : target;
    const CodeType wanted = type == CodeType::fatbin ? loadable_type(target) : *type;
    if (stop_early || wanted != loadable_type(request.target)) {
      request.output = wanted;
    }
    requests.push_back(request);
  }
  std::vector<Image> images;
  std::vector<fs::path> headers;
  std::string last_log;
  for (BuiltImage& built : build(requests, build_options(arguments))) {
    if (built.log != last_log) {
      show_log(last_log = built.log);
    }
    images.push_back(std::move(built.image));
    std::ranges::move(built.headers, std::back_inserter(headers));
  }
  (type == CodeType::fatbin ? make_fatbin(images) : images.front()).save(file);
  write_depfile(arguments, headers);
}

}  // namespace kp::cli
