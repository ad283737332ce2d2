#include "cli/commands.hpp"
#include "cli/contents.hpp"
#include "record/launcher/inventory.hpp"
#include "runtime/pack_state.hpp"
#include "runtime/places.hpp"

namespace kp::cli {
namespace {

int run_extract(const Arguments& arguments) {
  const fs::path folder = arguments.required("-o");
  const Contents contents(arguments.operands().front());
  if (contents.pack()) {
    contents.pack()->verify();
  }
  fs::create_directories(folder);
  for (const std::string& module : contents.module_names()) {
    for (const Image& image : contents.images(module)) {
      const fs::path file = folder / detail::stable_file_name(module, image.target);
      std::error_code absent;
      if (fs::is_symlink(file, absent)) {
        fs::remove(file);  // Writing would follow it out of the folder.
      }
      image.save(file);
    }
  }
  if (contents.pack()) {
    record::extract_recordings(*detail::PackState::of(*contents.pack()).archive(), folder);
  }
  return 0;
}

}  // namespace

Command extract_command() {
  return {.name = "extract",
          .usage = "PACK -o FOLDER",
          .summary = "Write each image of a pack as a file of its own: NAME.TARGET.EXT.",
          .flags = {{"-o --output", "FOLDER", "Where to write; it is created if need be."}},
          .fewest_operands = 1,
          .most_operands = 1,
          .run = run_extract};
}

}  // namespace kp::cli
