#include "cli/commands.hpp"
#include "cli/recordings.hpp"

namespace kp::cli {
namespace {

int run_replay(const Arguments& arguments) {
  ReplayOptions options{.fallback = arguments.has("--fallback"),
                        .strict = arguments.has("--strict")};
  if (const auto key = arguments.value("--key")) {
    options.key = PublicKey::from_file(*key);
  }
  const std::string pack = arguments.operands().empty() ? "" : arguments.operands().front();
  if (pack.empty() && (!options.fallback || options.strict || options.key)) {
    fail_usage("An operand is missing: the pack. Only --fallback by itself can do without one.");
  }

  const RunReport report = kp::run_command(pack, arguments.command(), options);
  list_messages(formatted("The pack missed {}.", counted(report.misses.size(), "request")),
                report.misses);
  return pass_status_on(report.status);
}

}  // namespace

Command replay_command() {
  return {.name = "run",
          .usage = "[PACK] [--fallback] [--strict] [--key NAME.pub] -- COMMAND...",
          .summary = "Run an application with a recorded pack in the place of its compilers.",
          .flags = {{"--fallback", "", "On a miss, use the shared store or a real compiler."},
                    {"--strict", "", "Let nothing compile unseen, and fail after any miss."},
                    {"--key", "NAME.pub", "Require a signature by this key."}},
          .most_operands = 1,
          .takes_command = true,
          .run = run_replay};
}

}  // namespace kp::cli
