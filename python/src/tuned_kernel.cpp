// Kernels with variants, and launching them by size.

#include "tuned_kernel.hpp"

#include <algorithm>

#include "configured_kernel.hpp"
#include "operands.hpp"
#include "plain_launch.hpp"
#include "runtime/pack_state.hpp"
#include "runtime/tuning/chooser.hpp"

namespace kp::python {
namespace {

/// Python's `VariantChoice`, which has its variant rather than an index.
struct ChosenVariant {
  Variant variant;
  std::optional<Dim3> tuned_size;
  Dim3 grid;
};

ChosenVariant choose_variant(NamedTunedKernel& kernel, const ExtentsLike& extents,
                             const std::optional<DeviceLike>& device) {
  const Dim3 size = to_dim3(extents, "size");
  const TunedKernel& tuned =
      kernel.on(device ? to_device(*device) : kernel.default_kernel().default_device());
  const VariantChoice choice = without_gil([&] { return tuned.choice(size); });
  return {tuned.variants()[choice.index], choice.tuned_size, choice.config.grid};
}

/// `tuned[size]`.
nb::object configure_tuned(nb::pointer_and_handle<NamedTunedKernel> self, nb::handle size) {
  const auto launch = [](void* kernel, nb::handle subscript, Objects arguments) {
    static_cast<NamedTunedKernel*>(kernel)->launch(subscript, {}, arguments);
  };
  return configure_with(self.h, self.p, launch, size);
}

void bind_variant_choice(nb::module_& module) {
  nb::class_<ChosenVariant>(module, "VariantChoice", "What a tuned kernel does for one size.")
      .def_ro("variant", &ChosenVariant::variant)
      .def_prop_ro(
          "tuned", [](const ChosenVariant& self) { return self.tuned_size.has_value(); },
          "False if the variant is the default.")
      .def_prop_ro(
          "tuned_size",
          [](const ChosenVariant& self) {
            return self.tuned_size ? std::optional(to_extents_tuple(*self.tuned_size))
                                   : std::nullopt;
          },
          "The nearest tuned size, whose winner the variant is.")
      .def_prop_ro("grid", [](const ChosenVariant& self) { return to_extents_tuple(self.grid); })
      .def("__repr__", [](const ChosenVariant& self) {
        return formatted(
            "<VariantChoice {}, {}>", self.variant.name,
            self.tuned_size ? "tuned for " + extents_text(*self.tuned_size) : "the default");
      });
}

/// Calls `launch` with the plan for `size`, unless its grid is empty.
template <class Launch>
void follow_plan(const TunedKernel& tuned, nb::handle size, const Launch& launch) {
  const auto launch_planned = [&](const detail::SizePlan& plan) {
    if (!plan.is_empty) {
      launch(plan);
    }
  };

  const detail::VariantChooser& chooser = detail::VariantChooser::of(tuned);
  const Dim3 extents = to_dim3(size, "size");
  if (const detail::SizePlan* kept = chooser.kept_plan(extents)) [[likely]] {
    launch_planned(*kept);
  } else {
    launch_planned(without_gil([&] { return chooser.plan(extents); }));
  }
}

}  // namespace

NamedTunedKernel::NamedTunedKernel(Pack pack, std::string_view name)
    : pack_(std::move(pack)),
      list_(find_variant_list(*detail::PackState::of(pack_).archive(), name)) {
  for (const Variant& variant : list_.variants) {
    kernels_.emplace_back(
        std::pair(pack_.module(list_.module_of(variant)), list_.kernel_of(variant)), pack_,
        std::nullopt);
  }
  const auto plain = std::ranges::find_if_not(list_.variants, has_cluster);
  default_ = plain == list_.variants.end() ? 0 : plain - list_.variants.begin();
}

const TunedKernel& NamedTunedKernel::on(Device device) {
  for (const auto& [where, kernel] : loaded_) {
    if (where == device) {
      return kernel;
    }
  }
  TunedKernel kernel =
      without_gil([&] { return detail::VariantChooser::make(pack_, list_, device); });
  return loaded_.emplace_front(device, std::move(kernel)).second;
}

void NamedTunedKernel::launch(nb::handle size, const LaunchRequest& request, Objects arguments) {
  if (PlainLaunch plain; plain.read(default_kernel(), request, arguments)) [[likely]] {
    follow_plan(on(plain.device()), size, [&](const detail::SizePlan& plan) {
      plain.run(kernels_[plan.variant], plan.config);
    });
    return;
  }

  Operands operands(name(), /*for_pointers=*/true);
  operands.read(arguments);
  const Device device = choose_device(default_kernel(), request, operands);
  follow_plan(on(device), size, [&](const detail::SizePlan& plan) {
    launch_configured(kernels_[plan.variant], device, plan.config, request.stream, operands);
  });
}

void bind_tuned_kernels(nb::module_& module) {
  bind_variant_choice(module);

  nb::class_<NamedTunedKernel> type(
      module, "TunedKernel", subscript_slot<NamedTunedKernel, configure_tuned>(),
      "A kernel with variants, from `Pack.tuned_kernel`.\n\n"
      "`tuned[size](*arguments)` launches the best one for the device and the size of the\n"
      "problem, which has 1 to 3 extents. In all else it is launched as a Kernel is.");
  type.def_prop_ro("name", &NamedTunedKernel::name)
      .def_prop_ro(
          "variants", [](const NamedTunedKernel& self) { return self.list().variants; },
          "As they were given to the build, with the default first.")
      .def(
          "launch",
          [](NamedTunedKernel& self, const nb::args& arguments, const ExtentsLike& size,
             const std::optional<StreamLike>& stream, const std::optional<DeviceLike>& device) {
            self.launch(size, {.stream = handle_of(stream), .device = handle_of(device)},
                        TupleItems(arguments).all());
          },
          "arguments"_a, "size"_a, "stream"_a = nb::none(), "device"_a = nb::none(),
          "Launches the variant of `choice`. An empty grid launches nothing.")
      .def("choice", choose_variant, "size"_a, "device"_a = nb::none(),
           "The winner at the nearest size that was tuned on a device of this name. Failing that,\n"
           "the default: the first variant that the device can run and that takes this size.")
      .def("__repr__", [](const NamedTunedKernel& self) {
        return formatted("<TunedKernel {}>", self.list().full_name());
      });
  // Nothing may try to iterate by subscript, which would go on for ever.
  type.attr("__iter__") = nb::none();
  bind_tuning(module, type);
}

}  // namespace kp::python
