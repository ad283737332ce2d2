#include "cli/building.hpp"
#include "cli/commands.hpp"

namespace kp::cli {

Command compile_command() {
  return {.name = "compile",
          .usage = "SOURCE -o FILE --target T[,...] [OPTIONS]",
          .summary = "Compile CUDA C++, PTX or NVVM IR into one file.",
          .flags = building_flags("A .ptx, .cubin, .ltoir, .fatbin or .so file.",
                                  "One target, or for a fatbin several."),
          .fewest_operands = 1,
          .most_operands = 1,
          .takes_compiler_options = true,
          .run = [](const Arguments& arguments) {
            build_file(arguments, {.options = arguments.compiler_options()}, /*stop_early=*/true);
            return 0;
          }};
}

}  // namespace kp::cli
