#include "cli/commands.hpp"
#include "cli/python_sources.hpp"
#include "system/log.hpp"

namespace kp::cli {
namespace {

int run_stubs(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  write_log(write_stubs_in_python(operands[0], operands[1], arguments.required("-o")));
  return 0;
}

}  // namespace

Command stubs_command() {
  return {.name = "stubs",
          .usage = "PACK FOLDER -o FOLDER",
          .summary = "Copy Python code without the bodies of the Warp kernels that a pack holds.",
          .flags = {{"-o --output", "FOLDER", "The copy. It must be new, or empty."}},
          .fewest_operands = 2,
          .most_operands = 2,
          .run = run_stubs};
}

}  // namespace kp::cli
