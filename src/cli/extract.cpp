#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/inspect_variants.hpp"
#include "pack/modules.hpp"
#include "record/launcher/inventory.hpp"
#include "runtime/pack_state.hpp"
#include "runtime/places.hpp"

namespace kp::cli {
namespace {

fs::path without_link(fs::path file) {
  std::error_code absent;
  if (fs::is_symlink(file, absent)) {
    fs::remove(file);  // Writing would follow it out of the folder.
  }
  return file;
}

void extract_module(const Contents& contents, const std::string& module, const fs::path& folder) {
  for (const Image& image : contents.images(module)) {
    image.save(without_link(folder / detail::stable_file_name(module, image.target)));
  }
}

void extract_variants(const Contents& contents, const Archive& archive, const fs::path& folder) {
  const std::vector<std::string> variants = entry_names(archive, variant_section);
  for (const std::string& variant : variants) {
    extract_module(contents, variant, folder);
  }
  if (!variants.empty()) {
    const auto replace = nlohmann::ordered_json::error_handler_t::replace;
    write_file(without_link(folder / "tuned_kernels.json"),
               variants_json(contents).dump(2, ' ', false, replace) + "\n");
  }
}

int run_extract(const Arguments& arguments) {
  const fs::path folder = arguments.required("-o");
  const Contents contents(arguments.operands().front());
  if (contents.pack()) {
    contents.pack()->verify();
  }
  fs::create_directories(folder);
  for (const std::string& module : contents.module_names()) {
    extract_module(contents, module, folder);
  }
  if (contents.pack()) {
    const Archive& archive = *detail::PackState::of(*contents.pack()).archive();
    extract_variants(contents, archive, folder);
    record::extract_recordings(archive, folder);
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
