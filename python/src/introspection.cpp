// What kernelpack.torch and kernelpack.jax must know of a kernel before anything is launched. For
// a kernel from a pack, finding that out reads no code and opens no device.

#include <algorithm>

#include "core/names.hpp"
#include "frameworks/description.hpp"
#include "frameworks/lookup.hpp"
#include "named_kernel.hpp"
#include "pack/modules.hpp"
#include "runtime/pack_state.hpp"
#include "tuned_kernel.hpp"

namespace kp::python {
namespace {

struct KernelDescription {
  std::string kind;  ///< "cuda", "warp", "numba" or "tuned".
  std::vector<std::vector<Parameter>> overloads;
  bool has_backward = false;
  std::string digest;  ///< Of its name and its module's code.
};

/// Throws if `image` has no such kernel.
KernelDescription describe_in(const Image& image, const std::string& name) {
  using namespace frameworks;
  KernelDescription described;
  for (const KernelInfo* kernel : described_kernels(image, name, warp_attribute)) {
    if (const WarpDescription warp = describe_warp_kernel(*kernel); names_overload(name, warp)) {
      described.kind = "warp";
      described.has_backward |= warp.backward.has_value();
      described.overloads.push_back(warp.parameters.members);
    }
  }
  for (const KernelInfo* kernel : described_kernels(image, name, numba_attribute)) {
    described.kind = "numba";
    described.overloads.push_back(describe_numba_kernel(*kernel).parameters.members);
  }

  if (described.overloads.empty()) {
    described.kind = "cuda";
    described.overloads.push_back(image.kernel(name).parameters);
  }
  return described;
}

KernelDescription describe_packed(const Pack& pack, const NamedKernel& kernel) {
  const Archive& archive = *detail::PackState::of(pack).archive();
  const Entry module = module_entry(archive, kernel.module().name());
  const std::vector<Target> targets = targets_of(module);
  if (targets.empty()) {
    fail(ErrorKind::unsupported, "The module {} has no code for a target that this release knows.",
         module.key.name);
  }

  // A source may have kernels that only some of its targets get.
  Hasher code;
  std::optional<Image> found;
  for (const Target target : targets) {
    code.add(module.parts.at(code_label(target)).digest.view());
    if (!found || matching_kernels(*found, kernel.name()).empty()) {
      found = read_image(archive, module, target, {.code = false, .listing = false});
    }
  }

  KernelDescription described = describe_in(*found, kernel.name());
  described.digest = code.add(kernel.name()).finish().hex();
  return described;
}

KernelDescription describe_named(NamedKernel& kernel) {
  if (kernel.pack()) {
    return without_gil([&] { return describe_packed(*kernel.pack(), kernel); });
  }

  const Device device = kernel.default_device();
  return without_gil([&] {
    const Image& image = frameworks::image_for(kernel.module(), device);
    KernelDescription described = describe_in(image, kernel.name());
    described.digest = Hasher().add(image.code).add(kernel.name()).finish().hex();
    return described;
  });
}

KernelDescription describe_tuned(NamedTunedKernel& kernel) {
  KernelDescription described = describe_named(kernel.default_kernel());
  described.kind = "tuned";
  described.digest = Hasher().add(described.kind).add(described.digest).finish().hex();
  return described;
}

}  // namespace

void bind_introspection(nb::module_& module) {
  nb::class_<KernelDescription>(module, "KernelDescription")
      .def_ro("kind", &KernelDescription::kind)
      .def_ro("overloads", &KernelDescription::overloads, nb::rv_policy::copy)
      .def_ro("has_backward", &KernelDescription::has_backward)
      .def_ro("digest", &KernelDescription::digest);

  module.def("describe_kernel", describe_named, "kernel"_a);
  module.def("describe_kernel", describe_tuned, "kernel"_a);
}

}  // namespace kp::python
