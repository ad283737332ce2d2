// Loading kernels, and their signatures.

#include "c_api/kernels.hpp"

#include <algorithm>

#include "core/members.hpp"
#include "frameworks/lookup.hpp"
#include "runtime/module_state.hpp"
#include "runtime/pack_state.hpp"
#include "runtime/tuning/chooser.hpp"

using namespace kp;
using namespace kp::c_api;
using namespace kp::frameworks;

namespace {

KernelSignature signature_of(const KernelInfo& kernel) {
  return {kernel.declaration(), {kernel.parameters.begin(), kernel.parameters.end()}};
}

/// Warp and Numba describe a kernel's parameters as the members of a struct.
KernelSignature signature_of(const std::string& name, const Parameter& parameters) {
  return {declaration_of(name, parameters), {parameters.members.begin(), parameters.members.end()}};
}

std::vector<KernelSignature> warp_signatures(std::span<const KernelInfo* const> kernels,
                                             std::string_view name) {
  std::vector<KernelSignature> signatures;
  for (const KernelInfo* kernel : kernels) {
    if (const WarpDescription warp = describe_warp_kernel(*kernel); names_overload(name, warp)) {
      signatures.push_back(signature_of(warp.name, warp.parameters));
      signatures.back().has_backward = warp.backward.has_value();
    }
  }
  return signatures;
}

/// In the order in which they were written.
std::vector<KernelSignature> numba_signatures(std::span<const KernelInfo* const> kernels) {
  std::vector<NumbaDescription> overloads;
  for (const KernelInfo* kernel : kernels) {
    overloads.push_back(describe_numba_kernel(*kernel));
  }
  std::ranges::sort(overloads, {}, &NumbaDescription::overload);

  std::vector<KernelSignature> signatures;
  signatures.reserve(overloads.size());
  for (const NumbaDescription& overload : overloads) {
    signatures.push_back(signature_of(overload.name, overload.parameters));
  }
  return signatures;
}

bool checks_accesses(const Image& image) {
  return !image.target.is_gpu() && std::ranges::any_of(image.options, [](const std::string& flag) {
    return flag == "--cpu-checked" || flag == "--cpu-races";
  });
}

/// `like` is the kernel itself, or one of its variants, which share a signature and their flags.
kp_kernel* new_cuda_kernel(const kp_pack& pack, const std::string& name, AnyKernel kernel,
                           const detail::LoadedKernel& like) {
  const Device device = like.image().device;
  return new kp_kernel{
      .pack_bytes = pack.bytes,
      .device = device,
      .name = name,
      .kernel = std::move(kernel),
      .signatures = {signature_of(like.info())},
      .direct = {like.info().parameters, device, checks_accesses(*like.image().image)}};
}

kp_kernel* new_kernel(const kp_pack& pack, std::string_view full_name, Device device) {
  refuse_numba_on_cpu(pack.pack, full_name, device);
  const auto [module, name] = detail::PackState::of(pack.pack).locate_kernel(full_name);

  if (const auto found = described_kernels(module, name, device, warp_attribute); !found.empty()) {
    return new kp_kernel{.pack_bytes = pack.bytes,
                         .device = device,
                         .name = found.front()->name,
                         .kernel = WarpKernel(module, name, device),
                         .signatures = warp_signatures(found, name)};
  }
  if (const auto found = described_kernels(module, name, device, numba_attribute); !found.empty()) {
    return new kp_kernel{.pack_bytes = pack.bytes,
                         .device = device,
                         .name = found.front()->name,
                         .kernel = NumbaKernel(module, name, device),
                         .signatures = numba_signatures(found)};
  }

  const CudaKernel loaded = detail::ModuleState::of(module).kernel(name, device);
  return new_cuda_kernel(pack, loaded->info().name, loaded, *loaded);
}

const KernelSignature& signature_at(const kp_kernel* kernel, std::uint64_t index) {
  const kp_kernel& loaded = checked(kernel, "kernel");
  check_index(index, loaded.signatures.size(), loaded.name, "signature");
  return loaded.signatures[index];
}

}  // namespace

kp_status kp_kernel_load(const kp_pack* pack, const char* name, const kp_device* device,
                         kp_kernel** kernel, kp_error** error) {
  return giving(kernel, "kernel", error, [&] {
    return new_kernel(checked(pack, "pack"), not_null(name, "name"),
                      checked(device, "device").device);
  });
}

kp_status kp_kernel_load_tuned(const kp_pack* pack, const char* name, const kp_device* device,
                               kp_kernel** kernel, kp_error** error) {
  return giving(kernel, "kernel", error, [&] {
    const TunedKernel tuned =
        checked(pack, "pack")
            .pack.tuned_kernel(not_null(name, "name"), checked(device, "device").device);
    return new_cuda_kernel(*pack, tuned.name(), tuned,
                           detail::VariantChooser::of(tuned).default_kernel());
  });
}

kp_status kp_kernel_get_info(const kp_kernel* kernel, kp_kernel_info* info, kp_error** error) {
  return guarded(error, [&] {
    const kp_kernel& loaded = checked(kernel, "kernel");
    const auto* cuda = std::get_if<CudaKernel>(&loaded.kernel);
    write_info(info, {.kind = static_cast<kp_kernel_kind>(KP_KERNEL_CUDA + loaded.kernel.index()),
                      .device = handle_of(loaded.device),
                      .name = loaded.name.c_str(),
                      .signature_count = loaded.signatures.size(),
                      .native_handle = cuda != nullptr ? (*cuda)->function().handle() : nullptr});
  });
}

kp_status kp_kernel_get_signature(const kp_kernel* kernel, uint64_t signature,
                                  kp_signature_info* info, kp_error** error) {
  return guarded(error, [&] {
    const KernelSignature& found = signature_at(kernel, signature);
    write_info(info, {.flags = found.has_backward ? std::uint32_t{KP_SIGNATURE_HAS_BACKWARD} : 0,
                      .declaration = found.declaration.c_str(),
                      .parameter_count = found.parameters.size()});
  });
}

kp_status kp_kernel_get_parameter(const kp_kernel* kernel, uint64_t signature, uint64_t index,
                                  const kp_parameter** parameter, kp_error** error) {
  return giving(parameter, "parameter", error, [&] {
    const KernelSignature& found = signature_at(kernel, signature);
    check_index(index, found.parameters.size(), found.declaration, "parameter");
    return &found.parameters[index];
  });
}

void kp_kernel_release(kp_kernel* kernel) {
  release(kernel);
}
