#include <algorithm>
#include <climits>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/contents.hpp"
#include "cli/launch_values.hpp"
#include "pack/winners.hpp"
#include "runtime/tuning/report.hpp"

namespace kp::cli {
namespace {

/// Each value is a number, or TYPE=NUMBER.
void parse_tolerances(const Arguments& arguments, std::string_view flag,
                      std::optional<double> Tolerance::* bound, TuningOptions& options) {
  for (const std::string& text : arguments.values(flag)) {
    const auto parts = split(text, '=');
    const auto number = parts.size() <= 2 ? parse_number<double>(parts.back()) : std::nullopt;
    if (!number) {
      fail_usage("{} takes a number, or a type and a number as in float16=0.01, not '{}'.", flag,
                 text);
    }
    const ScalarType type = parts.size() == 1
                                ? ScalarType::none
                                : as_usage([&] { return detail::tolerance_type(parts.front()); });
    options.tolerances[type].*bound = number;
  }
}

TuningOptions parse_tuning_options(const Arguments& arguments) {
  TuningOptions options{.scratch = arguments.values("--scratch")};
  const std::int64_t rounds = arguments.number("--rounds", 1, options.rounds);
  options.rounds = std::min<std::int64_t>(rounds, UINT_MAX);
  parse_tolerances(arguments, "--rtol", &Tolerance::relative, options);
  parse_tolerances(arguments, "--atol", &Tolerance::absolute, options);
  return options;
}

std::string tuning_json(const Tuning& tuning) {
  using Json = nlohmann::ordered_json;
  Json json = {{"kernel", tuning.kernel},         {"device_name", tuning.device_name},
               {"size", extents_of(tuning.size)}, {"winner", tuning.times[tuning.winner].variant},
               {"microseconds", Json::object()},  {"skipped", Json::object()}};
  for (const VariantTime& time : tuning.times) {
    if (time.microseconds) {
      json["microseconds"][time.variant] = *time.microseconds;
    } else {
      json["skipped"][time.variant] = time.reason;
    }
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

int run_tune(const Arguments& arguments) {
  const fs::path file = arguments.operands()[0];
  const Dim3 size = parse_extent(arguments, "--size");
  const TuningOptions options = parse_tuning_options(arguments);
  const bool stores = !arguments.has("--dry-run");
  if (stores) {
    require_tunable(file);
  }

  const Contents contents(file);
  const Device device = contents.chosen_device(arguments);
  const TunedKernel kernel = contents.required_pack().tuned_kernel(arguments.operands()[1], device);

  const std::span words = std::span(arguments.operands()).subspan(2);
  const std::vector<Parameter>& parameters = kernel.info().parameters;
  if (words.size() != parameters.size()) {
    fail(ErrorKind::invalid_argument, "{} takes {}, but got {}.", kernel.info().declaration(),
         counted(parameters.size(), "argument"), words.size());
  }
  LaunchOperands operands(device);
  const std::vector<Value> values = parse_values(words, operands, parameters);
  std::vector<Argument> converted;
  std::ranges::transform(values, parameters, std::back_inserter(converted), argument_for);

  const Tuning tuning = kernel.measure({size}, converted, options);
  if (stores) {
    tuning.store(file);
  }
  print((arguments.has("--json") ? tuning_json(tuning) : detail::tuning_report(tuning)) + "\n");
  return 0;
}

}  // namespace

Command tune_command() {
  return {
      .name = "tune",
      .usage =
          "PACK KERNEL --size X[,Y[,Z]] [--device cpu|cuda:N] [OPTIONS] [--json] ARG...\n"
          "The ARGs are those of `kernelpack launch`. No file but the pack is written.",
      .summary = "Time a kernel's variants, check that they agree, and store the winner.",
      .flags = {{"--size", "X[,Y[,Z]]", "The size of the problem, from which each grid follows."},
                {"--device", "cpu|cuda:N",
                 "By default a GPU that the pack has code for, else the CPU."},
                {"--rtol", "[TYPE=]X", "The relative tolerance, for one type or for all."},
                {"--atol", "[TYPE=]X", "The absolute tolerance, likewise."},
                {"--scratch", "PARAMETER", "One whose array may differ between variants."},
                {"--rounds", "N", "How many times the variants take turns; by default 9."},
                {"--dry-run", "", "Store nothing."},
                {"--json", "", "Print JSON instead of a table."}},
      .fewest_operands = 2,
      .most_operands = Command::any_number,
      .run = run_tune};
}

}  // namespace kp::cli
