#include <algorithm>

#include "core/attributes.hpp"
#include "core/target_choice.hpp"
#include "pack/variants.hpp"
#include "runtime/module_state.hpp"
#include "runtime/pack_state.hpp"
#include "runtime/places.hpp"
#include "runtime/usage.hpp"
#include "system/log.hpp"

namespace kp {
namespace detail {
namespace {

struct Searched {
  std::string place;
  std::vector<Target> targets;
};

[[noreturn]] void fail_no_code(const std::string& module, const std::vector<Searched>& searched,
                               Target wanted, const std::string& who) {
  std::vector<std::string> places;
  std::vector<std::string> sentences;
  for (const auto& [place, targets] : searched) {
    places.push_back(place);
    if (!targets.empty()) {
      sentences.push_back(formatted("{} has no code for {} in the module {}; it holds {}.", place,
                                    who, module, enumerate(names_of(targets))));
    }
  }
  if (sentences.empty()) {
    fail(ErrorKind::not_found, "The module {} was not found, and is never compiled. Searched: {}.",
         module, enumerate(places));
  }
  if (sentences.size() < places.size()) {
    sentences.push_back(formatted("Searched: {}.", enumerate(places)));
  }
  fail(ErrorKind::not_found, "{} Rebuild with --target {}.", join(sentences, " "), wanted.name());
}

/// Says in which module a kernel or variable was looked for.
template <class LookUp>
const auto& look_up_in(const std::string& module, LookUp look_up) {
  try {
    return *look_up();
  } catch (const Error& error) {
    fail(error.kind(), "In the module {}: {}", module, error.what());
  }
}

/// Modules that were linked into one program share one copy of it, for as long as any is in use.
std::shared_ptr<DeviceCode> load_code(Backend& backend, const Image& image, const Place& place) {
  const auto program = image.attributes.find(attribute::shared_program);
  if (program == image.attributes.end()) {
    return backend.load(image);
  }

  using Key = std::tuple<const Backend*, const void*, std::string>;
  static std::mutex mutex;
  static auto& programs = *new std::map<Key, std::weak_ptr<DeviceCode>>;
  const std::scoped_lock lock(mutex);
  std::erase_if(programs, [](const auto& entry) { return entry.second.expired(); });

  std::weak_ptr<DeviceCode>& known = programs[{&backend, place.owner.get(), program->second}];
  std::shared_ptr<DeviceCode> code = known.lock();
  if (!code) {
    // The owner is held so that no other can come to have its address.
    code = {backend.load(image).release(), [owner = place.owner](DeviceCode* loaded) mutable {
              delete loaded;
              owner.reset();
            }};
    known = code;
  }
  return code;
}

}  // namespace

ModuleState::ModuleState(std::string name, std::vector<Place> places)
    : name_(std::move(name)), places_(std::move(places)) {}

ModuleState::~ModuleState() {
  for (const auto& [key, image] : fetched_) {
    note_release(image.get());
  }
}

Module ModuleState::make(std::string name, std::vector<Place> places) {
  if (name.empty()) {
    fail(ErrorKind::invalid_argument, "A module needs a name.");
  }
  return Module(std::make_shared<ModuleState>(std::move(name), std::move(places)));
}

auto ModuleState::fetch(const Place& place, Target target) -> SharedImage {
  const std::pair key(&place, target);
  if (!fetched_.contains(key)) {
    fetched_.emplace(key, std::make_shared<const Image>(place.image(target)));
  }
  return fetched_.at(key);
}

void ModuleState::choose(Target wanted, const std::string& who,
                         const std::function<void(SharedImage, const Place&)>& use) {
  std::vector<Searched> searched;
  std::vector<std::string> refusals;
  for (const Place& place : places_) {
    searched.push_back({place.name, place.targets(wanted)});
    std::vector<Target> fitting = best_targets(searched.back().targets, wanted);
    if (wanted.kind() == Target::Kind::ptx) {
      std::erase_if(fitting, [&](Target target) { return target != wanted; });
    }
    for (const Target target : fitting) {
      const SharedImage image = fetch(place, target);
      try {
        use(image, place);
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::unsupported) {
          throw;
        }
        refusals.push_back(formatted("{} from {}: {}", target.name(), place.name, error.what()));
        continue;
      }
      log_at(LogLevel::info, "{}: using {} from {}, for {}", name_, target.name(), place.name, who);
      note_use(name_, image);
      return;
    }
  }
  if (!refusals.empty()) {
    fail(ErrorKind::unsupported, "The module {} does not load on {}. {}", name_, who,
         join(refusals, " "));
  }
  fail_no_code(name_, searched, wanted, who);
}

const Image& ModuleState::image(Target target) {
  const std::scoped_lock lock(mutex_);
  if (!chosen_.contains(target)) {
    choose(target, target.name(),
           [&](SharedImage image, const Place&) { chosen_[target] = std::move(image); });
  }
  return *chosen_.at(target);
}

auto ModuleState::on_device(Device device) -> OnDevice& {
  Backend& backend = Backend::of(device);
  OnDevice& state = devices_[&backend];
  if (!state.image) {
    const Target target = device.target();
    const std::string who =
        device.is_gpu() ? formatted("{} ({})", target.name(), device.name()) : target.name();
    choose(target, who, [&](const SharedImage& image, const Place& place) {
      state.image = std::make_shared<LoadedImage>(
          LoadedImage{device, image, load_code(backend, *image, place)});
    });
  }
  return state;
}

std::shared_ptr<const LoadedImage> ModuleState::loaded(Device device) {
  const std::scoped_lock lock(mutex_);
  return on_device(device).image;
}

std::shared_ptr<const LoadedKernel> ModuleState::kernel(std::string_view name, Device device) {
  const std::scoped_lock lock(mutex_);
  OnDevice& state = on_device(device);
  if (const auto known = state.kernels.find(name); known != state.kernels.end()) {
    return known->second;
  }
  const KernelInfo& info = look_up_in(name_, [&] { return &state.image->image->kernel(name); });
  return state.kernels.emplace(name, std::make_shared<LoadedKernel>(state.image, info))
      .first->second;
}

}  // namespace detail

using detail::ModuleState;

Module::Module(std::shared_ptr<ModuleState> state) : state_(std::move(state)) {}

Module::Module(std::string name, std::vector<Image> images)
    : Module(ModuleState::make(std::move(name),
                               {detail::images_place("memory", std::move(images))})) {}

Module Module::from_file(const fs::path& file) {
  return ModuleState::make(file.stem().string(),
                           {detail::images_place(file.string(), {Image::from_file(file)})});
}

Module Module::find(std::string name, const std::vector<Pack>& packs, const fs::path& folder) {
  std::vector<detail::Place> places;
  places.reserve(packs.size() + 2);
  for (const Pack& pack : packs) {
    places.push_back(detail::pack_place(detail::PackState::of(pack).archive(), name));
  }
  if (!folder.empty()) {
    std::ranges::move(detail::folder_places(folder, name), std::back_inserter(places));
  }
  return ModuleState::make(std::move(name), std::move(places));
}

const std::string& Module::name() const {
  return state_->name();
}

Kernel Module::kernel(std::string_view name, Device device) const {
  return Kernel(state_->kernel(name, device));
}

Variable Module::variable(std::string_view name, Device device) const {
  const auto loaded = state_->loaded(device);
  const VariableInfo& info =
      detail::look_up_in(state_->name(), [&] { return &loaded->image->variable(name); });
  if (const auto copies = loaded->image->attributes.find(variant_copies_attribute);
      copies != loaded->image->attributes.end()) {
    fail(ErrorKind::unsupported,
         "The variants of {} differ in their macros, so each has its own copy of {}. Pass it as an "
         "argument, or make the variants by template arguments, which share variables.",
         copies->second, info.name);
  }

  const std::span<std::byte> bytes = loaded->code->variable(info);
  return {info, Memory::borrow(device, bytes.data(), bytes.size(),
                               std::const_pointer_cast<detail::LoadedImage>(loaded))};
}

const Image& Module::image(Device device) const {
  return *state_->loaded(device)->image;
}

const Image& Module::image(Target target) const {
  return state_->image(target);
}

}  // namespace kp
