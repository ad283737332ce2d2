#include "cli/commands.hpp"
#include "kernelpack/record.hpp"

namespace kp::cli {
namespace {

int run_merge(const Arguments& arguments) {
  const std::vector<std::filesystem::path> inputs(arguments.operands().begin(),
                                                  arguments.operands().end());
  merge_packs(inputs, arguments.required("-o"));
  return 0;
}

}  // namespace

Command merge_command() {
  return {.name = "merge",
          .usage = "PACK... -o PACK",
          .summary = "Join the modules, winners and recordings of several packs.",
          .flags = {{"-o --output", "PACK", "The pack to write, which may be one of the others."}},
          .fewest_operands = 1,
          .most_operands = Command::any_number,
          .run = run_merge};
}

}  // namespace kp::cli
