#include "cli/commands.hpp"
#include "kernelpack/record.hpp"

namespace kp::cli {
namespace {

int run_strip(const Arguments& arguments) {
  strip_pack(arguments.operands().front(), arguments.required("-o"));
  return 0;
}

}  // namespace

Command strip_command() {
  return {.name = "strip",
          .usage = "PACK -o PACK",
          .summary = "Remove recordings' source and modules' PTX listings.",
          .flags = {{"-o --output", "PACK", "The pack to write, which may be the same."}},
          .fewest_operands = 1,
          .most_operands = 1,
          .run = run_strip};
}

}  // namespace kp::cli
