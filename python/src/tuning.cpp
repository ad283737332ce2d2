// Comparing and timing variants on Python's arrays.

#include "core/parameter_types.hpp"
#include "launch_order.hpp"
#include "pack/winners.hpp"
#include "runtime/tuning/report.hpp"
#include "tuned_kernel.hpp"

namespace kp::python {
namespace {

// NOLINTNEXTLINE(bugprone-macro-parentheses)
KERNELPACK_ANNOTATED(ToleranceLike, "float | dict[str, float]");

using MaybeTolerance = const std::optional<ToleranceLike>&;

/// A number for all types, or a dictionary by their names.
void read_tolerances(MaybeTolerance given, std::optional<double> Tolerance::* bound,
                     TuningOptions& options) {
  double for_all = 0;
  std::map<std::string, double> by_type;
  if (given && nb::try_cast(*given, for_all)) {
    options.tolerances[ScalarType::none].*bound = for_all;
  } else if (given && !nb::try_cast(*given, by_type)) {
    fail(ErrorKind::invalid_argument,
         "A tolerance is a number, or a dictionary such as {{'float16': 0.01}}, and not {}.",
         nb::repr(*given).c_str());
  }
  for (const auto& [name, number] : by_type) {
    options.tolerances[detail::tolerance_type(name)].*bound = number;
  }
}

/// Stands in for a kernel that takes any `count` arrays.
KernelInfo taker_of_arrays(std::size_t count) {
  return {.name = "also_written", .parameters = {count, describe_parameter("void*", {})}};
}

Tuning measure_variants(NamedTunedKernel& kernel, const ExtentsLike& extents,
                        const nb::args& arguments, const std::optional<StreamLike>& stream,
                        const std::optional<DeviceLike>& where, MaybeTolerance relative,
                        MaybeTolerance absolute, const std::vector<std::string>& scratch,
                        const std::vector<nb::object>& also_written, unsigned rounds) {
  TuningOptions options{.scratch = scratch, .rounds = rounds};
  read_tolerances(relative, &Tolerance::relative, options);
  read_tolerances(absolute, &Tolerance::absolute, options);

  // A launch may skip reading the shapes, but tuning needs the size of each array.
  Operands operands(kernel.name(), /*for_pointers=*/false);
  operands.read(TupleItems(arguments).all());
  const LaunchRequest request{.stream = handle_of(stream), .device = handle_of(where)};
  const Device device = choose_device(kernel.default_kernel(), request, operands);
  const TunedKernel& tuned = kernel.on(device);
  RecordChecks records;
  const auto converted = operands.as_arguments(tuned.info(), records);

  const nb::tuple other_arrays(nb::cast(also_written));
  const KernelInfo taker = taker_of_arrays(also_written.size());
  Operands others(taker.name, /*for_pointers=*/false);
  others.read(TupleItems(other_arrays).all());
  std::ranges::copy(others.as_arguments(taker, records), std::back_inserter(options.also_written));
  for (const ArrayOwner& owner : others.owners()) {
    operands.add_owner(owner);
  }

  const LaunchOrder order(request.stream, device, operands);
  const TunedLaunch launch{to_dim3(extents, "size"), order.stream()};
  Tuning tuning;
  order.run([&] { tuning = tuned.measure(launch, converted, options); });
  return tuning;
}

template <class... Rest>
Tuning tune_file(const Path& pack, std::string_view name, Rest... rest) {
  require_tunable(pack);
  NamedTunedKernel kernel(Pack::open(pack), name);
  Tuning tuning = measure_variants(kernel, rest...);
  without_gil([&] { tuning.store(pack); });
  return tuning;
}

/// `tune_file`, with the parameters of `measure_variants` after its own two.
template <class... Rest>
auto tune_like(Tuning (* /*measure*/)(NamedTunedKernel&, Rest...)) {
  return tune_file<Rest...>;
}

void bind_tuning_results(nb::module_& module) {
  nb::class_<Tuning>(module, "Tuning",
                     "The times of a kernel's variants, on one device and for one size.")
      .def_ro("device_name", &Tuning::device_name)
      .def_prop_ro("size", [](const Tuning& self) { return to_extents_tuple(self.size); })
      .def_prop_ro(
          "winner", [](const Tuning& self) { return self.times[self.winner].variant; },
          "The name of the fastest variant.")
      .def_prop_ro(
          "microseconds",
          [](const Tuning& self) {
            std::map<std::string, double> times;
            for (const VariantTime& time : self.times) {
              if (time.microseconds) {
                times[time.variant] = *time.microseconds;
              }
            }
            return times;
          },
          "The time of one launch, by the variant's name.")
      .def_prop_ro(
          "skipped",
          [](const Tuning& self) {
            std::map<std::string, std::string> reasons;
            for (const VariantTime& time : self.times) {
              if (!time.microseconds) {
                reasons[time.variant] = time.reason;
              }
            }
            return reasons;
          },
          "Why each of the other variants could not be launched.")
      .def(
          "store",
          [](const Tuning& self, const Path& pack) { without_gil([&] { self.store(pack); }); },
          "pack"_a, "Stores the winner in a pack with the code that was timed, atomically.")
      .def("__repr__", [](const Tuning& self) { return to_text(detail::tuning_report(self)); });
}

}  // namespace

void bind_tuning(nb::module_& module, nb::class_<NamedTunedKernel>& tuned_kernel) {
  bind_tuning_results(module);

  const auto define = [](auto& scope, const char* name, auto function, const char* help,
                         const auto&... first) {
    scope.def(name, function, first..., "size"_a, "arguments"_a, "stream"_a = nb::none(),
              "device"_a = nb::none(), "rtol"_a = nb::none(), "atol"_a = nb::none(),
              "scratch"_a = nb::tuple(), "also_written"_a = nb::tuple(),
              "rounds"_a = TuningOptions().rounds, help);
  };
  define(tuned_kernel, "measure", measure_variants,
         "Checks that the variants agree on these arguments, and times them, as `tune` does, but\n"
         "stores nothing.");
  define(module, "tune", tune_like(measure_variants),
         "Times a kernel's variants on these arguments, and stores the winner in the pack.\n\n"
         "It raises unless all give the default's results. `rtol` and `atol` are numbers, or\n"
         "dictionaries by the name of a type. `scratch` names parameters whose arrays may differ.\n"
         "`also_written` has the arrays that the kernel writes by way of a pointer in memory or a\n"
         "bare address. All arrays are as they were afterwards. Open the pack again to use the\n"
         "winner.",
         "pack"_a, "kernel"_a);
}

}  // namespace kp::python
