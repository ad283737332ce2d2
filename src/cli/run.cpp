#include "cli/commands.hpp"
#include "cli/recordings.hpp"

namespace kp::cli {
namespace {

int run_replay(const Arguments& arguments) {
  ReplayOptions options{.fallback = arguments.has("--fallback")};
  if (const auto key = arguments.value("--key")) {
    options.key = PublicKey::from_file(*key);
  }
  const RunReport report =
      kp::run_command(arguments.operands().front(), arguments.command(), options);
  list_messages(formatted("The pack missed {}.", counted(report.misses.size(), "request")),
                report.misses);
  return pass_status_on(report.status);
}

}  // namespace

Command replay_command() {
  return {.name = "run",
          .usage = "PACK [--fallback] [--key NAME.pub] -- COMMAND...",
          .summary = "Run an application with a recorded pack in the place of its compilers.",
          .flags = {{"--fallback", "", "On a miss, use the shared store or a real compiler."},
                    {"--key", "NAME.pub", "Require a signature by this key."}},
          .fewest_operands = 1,
          .most_operands = 1,
          .takes_command = true,
          .run = run_replay};
}

}  // namespace kp::cli
