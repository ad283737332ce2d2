#include "frameworks/lookup.hpp"

#include <algorithm>

#include "core/members.hpp"
#include "runtime/pack_state.hpp"
#include "system/text.hpp"

namespace kp::frameworks {
namespace {

std::string_view without_types(std::string_view name) {
  return trim(name.substr(0, name.find('(')));
}

}  // namespace

const Image& image_for(const Module& module, Device device) {
  return device.is_gpu() ? module.image(device) : module.image(Target::host_cpu());
}

std::vector<const KernelInfo*> described_kernels(const Module& module, std::string_view name,
                                                 Device device, const char* attribute) {
  return described_kernels(image_for(module, device), name, attribute);
}

std::vector<const KernelInfo*> described_kernels(const Image& image, std::string_view name,
                                                 const char* attribute) {
  std::vector<const KernelInfo*> found;
  for (const KernelInfo& kernel : image.kernels) {
    if (kernel.name == without_types(name) && kernel.attributes.contains(attribute)) {
      found.push_back(&kernel);
    }
  }
  return found;
}

bool names_overload(std::string_view name, const WarpDescription& kernel) {
  std::vector<std::string> types;
  types.reserve(kernel.parameters.members.size());
  for (const Parameter& parameter : kernel.parameters.members) {
    types.push_back(parameter.type);
  }
  const auto compact = [](std::string_view text) { return replace_all(text, " ", ""); };
  return !contains(name, "(") ||
         compact(name) == compact(formatted("{}({})", kernel.name, join(types, ","))) ||
         compact(name) == compact(declaration_of(kernel.name, kernel.parameters));
}

void fail_not_described(const Module& module, std::string_view name, Device device,
                        std::string_view language) {
  const KernelInfo& other = image_for(module, device).kernel(without_types(name));
  fail(ErrorKind::invalid_argument, "{} in the module {} is no {} kernel.", other.name,
       module.name(), language);
}

void fail_numba_on_cpu(std::string_view name) {
  fail(ErrorKind::unsupported,
       "{} is a Numba kernel, and those are GPU-only. Launch it on a GPU, with arrays that are "
       "there.",
       name);
}

void refuse_numba_on_cpu(const Pack& pack, std::string_view name, Device device) {
  if (device.is_gpu()) {
    return;
  }
  const auto [module, local_name] = detail::PackState::of(pack).locate_kernel(name);
  const std::vector<Target> targets = pack.targets(module.name());
  if (targets.empty() || !std::ranges::all_of(targets, &Target::is_gpu)) {
    return;
  }
  const Image image = pack.image(module.name(), targets.front());
  for (const KernelInfo& kernel : image.kernels) {
    if (kernel.name == local_name && kernel.attributes.contains(numba_attribute)) {
      fail_numba_on_cpu(local_name);
    }
  }
}

}  // namespace kp::frameworks
