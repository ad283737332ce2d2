#include <algorithm>
#include <set>

#include "core/attributes.hpp"
#include "core/names.hpp"
#include "pack/modules.hpp"
#include "pack/winners.hpp"
#include "runtime/pack_state.hpp"
#include "runtime/places.hpp"
#include "system/text.hpp"

namespace kp {

using detail::PackState;

namespace {

/// What `name` means in a module: the same text for two that share that kernel. Empty if no image
/// of the module has such a kernel. Reads no code.
std::string kernel_identity(const Archive& archive, const std::string& module,
                            std::string_view name) {
  const Entry entry = module_entry(archive, module);
  for (const Target target : targets_of(entry)) {
    const Image described = read_image(archive, entry, target, {.code = false, .listing = false});
    const auto matches = matching_kernels(described, name);
    const auto program = described.attributes.find(attribute::shared_program);
    if (!matches.empty()) {
      return formatted("{}/{}", program != described.attributes.end() ? program->second : module,
                       matches.front()->lowered_name);
    }
  }
  return "";
}

std::string module_with_kernel(const Archive& archive, std::string_view name) {
  const auto entry = archive.find({kernel_section, base_name(name)});
  if (!entry || entry->links.empty()) {
    fail(ErrorKind::not_found, "{} has no kernel named '{}'. {}", archive.name(), name,
         suggest(base_name(name), entry_names(archive, kernel_section)));
  }
  std::vector<std::string> modules = entry->links;
  if (modules.size() > 1) {
    std::set<std::string> known = {""};
    std::erase_if(modules, [&](const auto& module) {
      return !known.insert(kernel_identity(archive, module, name)).second;
    });
  }
  if (modules.size() > 1) {
    for (std::string& module : modules) {
      module = formatted("{}/{}", module, name);
    }
    fail(ErrorKind::invalid_argument, "{} has a kernel named '{}' in {}. Ask for {}.",
         archive.name(), name, counted(modules.size(), "module"), enumerate(modules, "or"));
  }
  // If none has it after all, the first one's own message says what is near.
  return modules.empty() ? entry->links.front() : modules.front();
}

}  // namespace

Module PackState::module(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = modules_.find(name); known != modules_.end()) {
    return known->second;
  }
  const Place place = entry_place(archive_, module_entry(*archive_, name));
  return modules_.emplace(name, ModuleState::make(std::string(name), {place})).first->second;
}

std::pair<Module, std::string> PackState::locate_kernel(std::string_view name) {
  if (const auto [module_name, kernel] = split_kernel_name(name); kernel != name) {
    return {module(module_name), std::string(kernel)};
  }
  return {module(module_with_kernel(*archive_, name)), std::string(name)};
}

Pack::Pack(std::shared_ptr<PackState> state) : state_(std::move(state)) {}

Pack Pack::open(const fs::path& file) {
  return PackState::make(Archive(file));
}

Pack Pack::from_memory(std::span<const std::byte> bytes, std::string name) {
  return PackState::make(
      Archive({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, std::move(name)));
}

Pack Pack::open(const fs::path& file, const PublicKey& key) {
  Pack pack = open(file);
  pack.state_->archive()->require_signature(key);
  return pack;
}

Pack Pack::from_memory(std::span<const std::byte> bytes, const PublicKey& key, std::string name) {
  Pack pack = from_memory(bytes, std::move(name));
  pack.state_->archive()->require_signature(key);
  return pack;
}

const std::string& Pack::name() const {
  return state_->archive()->name();
}

std::vector<std::string> Pack::module_names() const {
  return entry_names(*state_->archive(), module_section);
}

bool Pack::has_module(std::string_view name) const {
  return state_->archive()->find({module_section, std::string(name)}).has_value();
}

Module Pack::module(std::string_view name) const {
  return state_->module(name);
}

std::vector<Target> Pack::targets(std::string_view module) const {
  return targets_of(module_entry(*state_->archive(), module));
}

Image Pack::image(std::string_view module, Target target) const {
  return read_image(*state_->archive(), module_entry(*state_->archive(), module), target);
}

Kernel Pack::kernel(std::string_view name, Device device) const {
  const auto [module, local_name] = state_->locate_kernel(name);
  return module.kernel(local_name, device);
}

void Pack::verify() const {
  const Archive& archive = *state_->archive();
  archive.verify();
  for (const char* section : {module_section, variant_section}) {
    archive.for_each(section, [&](const Entry& entry) {
      for (const Target target : targets_of(entry)) {
        read_image(archive, entry, target, {.code = false, .listing = false});
      }
    });
  }
  for (const VariantList& list : read_variant_lists(archive)) {
    for (const Variant& variant : list.variants) {
      module_entry(archive, list.module_of(variant));
    }
    read_winners(archive, list);
  }
}

}  // namespace kp
