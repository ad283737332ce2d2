#include "cli/commands.hpp"
#include "kernelpack/signing.hpp"

namespace kp::cli {

Command sign_command() {
  return {.name = "sign",
          .usage = "PACK --key NAME.key",
          .summary = "Sign a pack, in place.",
          .flags = {{"--key", "NAME.key", "The secret key."}},
          .fewest_operands = 1,
          .most_operands = 1,
          .run = [](const Arguments& arguments) {
            sign_pack(arguments.operands().front(), arguments.required("--key"));
            return 0;
          }};
}

}  // namespace kp::cli
