#include "runtime/places.hpp"

#include <algorithm>

#include "binary/fatbin.hpp"
#include "core/target_choice.hpp"
#include "pack/modules.hpp"
#include "system/text.hpp"

namespace kp::detail {
namespace {

/// A place that is looked at anew on each search, so that a file may come after a miss.
Place fresh_place(std::string name, std::function<Place()> open) {
  auto current = std::make_shared<Place>();
  return {.name = std::move(name),
          .targets =
              [current, open = std::move(open)](Target wanted) {
                *current = open();
                return current->targets(wanted);
              },
          .image = [current](Target target) { return current->image(target); }};
}

bool is_target_name(std::string_view text) {
  try {
    Target::parse(text);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Whether `file` is `STEM.EXT` or `STEM.TARGET.EXT`, with the extension of loadable code.
bool is_loose_file_of(const fs::path& file, const std::string& stem) {
  constexpr CodeType loadable[] = {CodeType::ptx, CodeType::cubin, CodeType::fatbin,
                                   CodeType::shared_object};
  const std::string name = file.stem();
  return std::ranges::count(loadable, code_type_of(file)) > 0 &&
         (name == stem ||
          (name.starts_with(stem + ".") && is_target_name(name.substr(stem.size() + 1))));
}

std::vector<Image> loose_images(const fs::path& folder, const std::string& stem) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (is_loose_file_of(entry.path(), stem)) {
      files.push_back(entry.path());
    }
  }
  // Where two files have one target, the one that names it comes first.
  std::ranges::sort(files, std::greater(),
                    [](const fs::path& file) { return std::pair(file.stem(), file); });
  std::vector<Image> images;
  std::ranges::transform(files, std::back_inserter(images), Image::from_file);
  return images;
}

}  // namespace

Place images_place(std::string name, std::vector<Image> images) {
  auto by_target = std::make_shared<std::map<Target, Image>>();
  const auto add = [&](Image& image) {
    if (image.type != loadable_type(image.target)) {
      fail(ErrorKind::invalid_argument, "No device loads {} code for {}. Link it first.",
           name_of(image.type), image.target.name());
    }
    by_target->try_emplace(image.target, std::move(image));
  };
  for (Image& image : images) {
    if (image.type == CodeType::fatbin) {
      std::ranges::for_each(split_fatbin(image.code, name), add);
    } else {
      add(image);
    }
  }
  return {.name = std::move(name),
          .targets =
              [by_target](Target) {
                std::vector<Target> targets;
                for (const auto& [target, image] : *by_target) {
                  targets.push_back(target);
                }
                return targets;
              },
          .image = [by_target](Target target) { return by_target->at(target); }};
}

Place pack_place(const std::shared_ptr<const Archive>& archive, const std::string& module) {
  return entry_place(archive, archive->find({module_section, module}).value_or(Entry()));
}

Place entry_place(const std::shared_ptr<const Archive>& archive, Entry module) {
  const auto entry = std::make_shared<const Entry>(std::move(module));
  return {.name = archive->name(),
          .targets = [entry](Target) { return targets_of(*entry); },
          .image = [archive, entry](Target target) { return read_image(*archive, *entry, target); },
          .owner = archive};
}

std::vector<Place> folder_places(const fs::path& folder, const std::string& module) {
  const fs::path base = fs::absolute(folder) / safe_file_name(module);
  const fs::path pack = base.native() + ".kpk";
  const auto open_loose = [base] {
    return images_place(base, loose_images(base.parent_path(), base.filename()));
  };
  const auto open_pack = [pack, module] {
    return is_file(pack) ? pack_place(std::make_shared<const Archive>(pack), module)
                         : images_place(pack, {});
  };
  return {fresh_place(base.native() + "[.TARGET].{cubin,ptx,fatbin,so}", open_loose),
          fresh_place(pack, open_pack)};
}

std::string stable_file_name(const std::string& module, Target target) {
  return formatted("{}.{}{}", safe_file_name(module), target.name(),
                   extension_of(loadable_type(target)));
}

}  // namespace kp::detail
