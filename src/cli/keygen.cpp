#include "cli/commands.hpp"
#include "kernelpack/signing.hpp"

namespace kp::cli {

Command keygen_command() {
  return {.name = "keygen",
          .usage = "-o NAME",
          .summary = "Make a key pair for signing: the secret NAME.key and the public NAME.pub.",
          .flags = {{"-o --output", "NAME", "The files' name, without an extension."}},
          .run = [](const Arguments& arguments) {
            generate_keys(arguments.required("-o"));
            return 0;
          }};
}

}  // namespace kp::cli
