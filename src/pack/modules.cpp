#include "pack/modules.hpp"

#include <algorithm>

#include "core/target_choice.hpp"
#include "system/text.hpp"

namespace kp {

std::string_view whole_of(std::string_view module) {
  const std::size_t separator = module.rfind(part_separator);
  const bool is_part =
      separator != module.npos && parse_number<unsigned>(module.substr(separator + 1)).has_value();
  return is_part ? module.substr(0, separator) : module;
}

std::pair<std::string_view, std::string_view> split_kernel_name(std::string_view name) {
  const std::size_t slash = name.substr(0, name.find_first_of("<(")).rfind('/');
  if (slash == name.npos) {
    return {"", name};
  }
  return {name.substr(0, slash), name.substr(slash + 1)};
}

std::string description_label(Target target) {
  return target.name() + "/description";
}

std::string code_label(Target target) {
  return target.name() + "/code";
}

std::string listing_label(Target target) {
  return target.name() + "/listing";
}

std::vector<std::string> entry_names(const Archive& archive, std::string_view section) {
  std::vector<std::string> names;
  archive.for_each(section, [&](const Entry& entry) { names.push_back(entry.key.name); });
  return names;
}

Entry module_entry(const Archive& archive, std::string_view name) {
  auto entry = archive.find({module_section, std::string(name)});
  if (!entry) {
    entry = archive.find({variant_section, std::string(name)});
  }
  if (!entry) {
    fail(ErrorKind::not_found, "{} has no module named '{}'. {}", archive.name(), name,
         suggest(name, entry_names(archive, module_section)));
  }
  return std::move(*entry);
}

std::vector<Target> targets_of(const Entry& module) {
  std::vector<Target> targets;
  for (const auto& [label, blob] : module.parts) {
    try {
      if (label.ends_with("/code")) {
        targets.push_back(Target::parse(split(label, '/').front()));
      }
    } catch (const Error&) {
      continue;  // A later release's kind of target must not hide the ones that we can run.
    }
  }
  std::ranges::sort(targets);
  return targets;
}

Image read_image(const Archive& archive, const Entry& module, Target target, ImageParts parts) {
  const auto description = module.parts.find(description_label(target));
  const auto code = module.parts.find(code_label(target));
  if (description == module.parts.end() || code == module.parts.end()) {
    fail(ErrorKind::not_found, "The module {} of {} has no image for {}; it holds {}.",
         module.key.name, archive.name(), target.name(), enumerate(names_of(targets_of(module))));
  }
  Image image =
      parsing(archive.name(), [&] { return decode_image(archive.read(description->second)); });
  if (parts.code) {
    image.code = archive.read(code->second);
  }
  if (const auto listing = module.parts.find(listing_label(target));
      parts.listing && listing != module.parts.end()) {
    image.listing = archive.read(listing->second);
  }
  return image;
}

std::optional<std::string> module_attribute(const Archive& archive, const Entry& module,
                                            const std::string& name) {
  const std::vector<Target> targets = targets_of(module);
  if (targets.empty()) {
    return std::nullopt;
  }
  Image image = read_image(archive, module, targets.front(), {.code = false, .listing = false});
  const auto found = image.attributes.find(name);
  return found == image.attributes.end() ? std::nullopt : std::optional(std::move(found->second));
}

}  // namespace kp
