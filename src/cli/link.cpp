#include "cli/building.hpp"
#include "cli/commands.hpp"

namespace kp::cli {
namespace {

int run_link(const Arguments& arguments) {
  Request request{.options = arguments.compiler_options()};
  // One source is linked too, with the device runtime if it needs that.
  const auto& inputs = arguments.operands();
  request.options.relocatable |=
      inputs.size() == 1 && !request.options.extensible_whole_program &&
      code_type_of(inputs.front()).value_or(CodeType::cuda) == CodeType::cuda;
  build_file(arguments, std::move(request), /*stop_early=*/false);
  return 0;
}

}  // namespace

Command link_command() {
  return {.name = "link",
          .usage = "INPUT... -o FILE --target T [OPTIONS]",
          .summary = "Link source, PTX, cubins, LTO-IR, fatbins, objects and libraries.",
          .flags = building_flags("A .cubin, .ptx, .fatbin, .so or .kpk file.",
                                  "One target, or for a fatbin or a pack several."),
          .fewest_operands = 1,
          .most_operands = Command::any_number,
          .takes_compiler_options = true,
          .run = run_link};
}

}  // namespace kp::cli
