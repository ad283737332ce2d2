#include "kernelpack/device.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>

#include "core/target_choice.hpp"
#include "kernelpack/pack.hpp"
#include "pack/modules.hpp"
#include "runtime/backend.hpp"
#include "system/log.hpp"

namespace kp {

using detail::Backend;

namespace {

/// Code for the right GPU may still be too new for its driver. What does load stays with the pack.
bool loads_any(const Pack& pack, std::span<const std::string> modules, Device device) {
  for (const std::string& module : modules) {
    if (best_targets(pack.targets(module), device.target()).empty()) {
      continue;  // A part for other devices.
    }
    try {
      pack.module(module).image(device);
      return true;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unsupported) {
        throw;
      }
      log_at(LogLevel::info, "{}", error.what());
    }
  }
  return modules.empty();
}

}  // namespace

Device Device::cpu() {
  return detail::cpu_backend().device();
}

Device Device::cuda(int index) {
  const auto& backends = detail::cuda_backends();
  if (index < 0 || index >= std::ssize(backends)) {
    fail(ErrorKind::not_found, "There is no cuda:{}: this machine has {}.", index,
         counted(backends.size(), "GPU"));
  }
  return backends[index]->device();
}

Device Device::parse(std::string_view id) {
  if (id == "cpu") {
    return cpu();
  }
  const auto index = id == "cuda"              ? 0
                     : id.starts_with("cuda:") ? parse_number<int>(id.substr(5))
                                               : std::nullopt;
  if (!index) {
    fail(ErrorKind::invalid_argument,
         "Unknown device '{}'. Devices are cpu, cuda:0, cuda:1 and so on.", id);
  }
  return cuda(*index);
}

std::vector<Device> Device::all() {
  std::vector<Device> devices;
  try {
    std::ranges::transform(detail::cuda_backends(), std::back_inserter(devices), &Backend::device);
  } catch (const Error& error) {
    log_at(LogLevel::info, "{}", error.what());
  }
  devices.push_back(cpu());
  return devices;
}

Device Device::best() {
  return all().front();
}

Device Device::best(const Pack& pack) {
  const std::vector<std::string> modules = pack.module_names();
  // The parts of one module may be for different devices.
  std::map<std::string_view, std::vector<Target>> by_whole;
  for (const std::string& module : modules) {
    std::ranges::copy(pack.targets(module), std::back_inserter(by_whole[whole_of(module)]));
  }
  const auto built = std::views::values(by_whole);
  const auto has_all_code = [&](Device device) {
    return std::ranges::none_of(
        built, [&](const auto& targets) { return best_targets(targets, device.target()).empty(); });
  };

  // A pack with only CPU code is spared the driver's start.
  const auto has_gpu_code = [](const auto& targets) {
    return std::ranges::any_of(targets, &Target::is_gpu);
  };
  if (!std::ranges::all_of(built, has_gpu_code)) {
    return cpu();
  }
  std::vector<Device> fitting = all();
  std::erase_if(fitting, std::not_fn(has_all_code));
  if (fitting.empty()) {
    return cpu();
  }

  // The last that fits is not tried: if it fails too, its error is the one to show.
  return *std::find_if(fitting.begin(), fitting.end() - 1,
                       [&](Device device) { return loads_any(pack, modules, device); });
}

bool Device::is_gpu() const {
  return target().is_gpu();
}

int Device::index() const {
  return backend_->index();
}

std::string Device::id() const {
  return is_gpu() ? formatted("cuda:{}", index()) : "cpu";
}

std::string Device::name() const {
  return backend_->name();
}

Target Device::target() const {
  return backend_->target();
}

void Device::synchronize() const {
  backend_->synchronize();
}

// It stands here and not with Target's other members, because `native` needs the driver.
std::vector<Target> Target::parse_list(std::string_view names) {
  std::vector<Target> targets;
  const auto add = [&](Target target) {
    if (std::ranges::count(targets, target) == 0) {
      targets.push_back(target);
    }
  };
  for (const std::string_view name : split(names, ',')) {
    if (trim(name) != "native") {
      add(parse(trim(name)));
      continue;
    }
    try {
      for (const Backend* backend : detail::cuda_backends()) {
        add(backend->target());
      }
    } catch (const Error& error) {
      fail(error.kind(),
           "The target 'native' stands for this machine's GPUs; name a target such as sm_90 "
           "instead. {}",
           error.what());
    }
  }
  return targets;
}

}  // namespace kp
