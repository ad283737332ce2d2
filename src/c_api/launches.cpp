// Launches of each kind of kernel, and what can be told about them ahead.

#include <algorithm>

#include "c_api/kernels.hpp"
#include "c_api/value_list.hpp"
#include "frameworks/warp_layout.hpp"
#include "runtime/tuning/chooser.hpp"
#include "system/text.hpp"

using namespace kp;
using namespace kp::c_api;

namespace {

/// For each alternative of `AnyKernel`: what it is, and the function that launches it.
constexpr std::pair<const char*, const char*> launchers[] = {{"CUDA", "kp_kernel_launch"},
                                                             {"Numba", "kp_kernel_launch"},
                                                             {"Warp", "kp_kernel_launch_warp"},
                                                             {"tuned", "kp_kernel_launch_tuned"}};

[[noreturn]] void refuse_kind(const kp_kernel& kernel) {
  const auto [kind, launcher] = launchers[kernel.kernel.index()];
  fail(ErrorKind::invalid_argument,
       "{} is a {} kernel, which this function does not take. {} launches it.", kernel.name, kind,
       launcher);
}

template <class Kind>
const Kind& kernel_as(const kp_kernel* kernel) {
  const auto* wanted = std::get_if<Kind>(&checked(kernel, "kernel").kernel);
  if (wanted == nullptr) {
    refuse_kind(*kernel);
  }
  return *wanted;
}

Dim3 to_dim3(const kp_dim3& extent) {
  return {extent.x, extent.y, extent.z};
}

kp_dim3 from_dim3(Dim3 extent) {
  return {extent.x, extent.y, extent.z};
}

[[gnu::noinline]] void add_rare_settings(const kp_launch_config& given, LaunchConfig& config) {
  check_flags(given.flags,
              KP_LAUNCH_COOPERATIVE | KP_LAUNCH_PROGRAMMATIC | KP_LAUNCH_SHARED_CARVEOUT, "config");
  config.cooperative = (given.flags & KP_LAUNCH_COOPERATIVE) != 0;
  config.programmatic = (given.flags & KP_LAUNCH_PROGRAMMATIC) != 0;
  if ((given.cluster.x | given.cluster.y | given.cluster.z) != 0) {
    config.cluster = to_dim3(given.cluster);
  }

  if ((given.flags & KP_LAUNCH_SHARED_CARVEOUT) != 0) {
    config.shared_carveout =
        static_cast<int>(std::min<std::uint64_t>(given.shared_carveout, INT32_MAX));
  } else if (given.shared_carveout != 0) {
    fail(ErrorKind::invalid_argument,
         "`shared_carveout` needs the flag KP_LAUNCH_SHARED_CARVEOUT.");
  }
}

[[gnu::always_inline]] inline LaunchConfig read_config(const kp_launch_config* theirs) {
  const ReadStruct given(theirs, "config");
  LaunchConfig config{.grid = to_dim3(given->grid),
                      .block = to_dim3(given->block),
                      .shared_bytes = given->shared_bytes,
                      .stream = optional_stream(given->stream)};

  const kp_dim3& cluster = given->cluster;
  if ((given->flags | cluster.x | cluster.y | cluster.z | given->shared_carveout) != 0) {
    add_rare_settings(*given, config);
  }
  return config;
}

[[noreturn]] void refuse_extents(std::uint64_t dimensions, std::size_t most, const char* name) {
  fail(ErrorKind::invalid_argument,
       "`dimensions` is {}. It must be from 1 to {}, and the later extents of `{}` must be zero.",
       dimensions, most, name);
}

/// An extent that `dimensions` leaves out would otherwise be passed over in silence.
template <std::size_t most>
void check_extents(const std::int64_t (&extents)[most], std::uint64_t dimensions,
                   const char* name) {
  bool is_right = dimensions >= 1 && dimensions <= most;
  for (std::size_t axis = 1; axis < most; ++axis) {
    is_right &= axis < dimensions || extents[axis] == 0;
  }
  if (!is_right) {
    refuse_extents(dimensions, most, name);
  }
}

/// Launches the backward kernel if there are `adjoints`.
[[gnu::always_inline]] inline void launch_warp(const WarpKernel& kernel,
                                               const kp_warp_config* config,
                                               std::span<const Value> arguments,
                                               const std::vector<Value>* adjoints) {
  const ReadStruct read(config, "config");
  const kp_warp_config& given = *read;
  constexpr std::uint32_t both = KP_WARP_TILED | KP_WARP_NOT_TILED;
  check_flags(given.flags, both, "config");
  if (given.flags == both) {
    fail(ErrorKind::invalid_argument, "`config` has both KP_WARP_TILED and KP_WARP_NOT_TILED.");
  }
  check_extents(given.dim, given.dimensions, "dim");

  const std::optional<Stream> stream = optional_stream(given.stream);
  detail::WarpLaunchView launch{.extents = {given.dim, given.dimensions}, .stream = stream};
  if (given.flags != 0) {
    launch.tiled = given.flags == KP_WARP_TILED;
  }
  launch.launch(kernel, arguments, adjoints);
}

[[gnu::always_inline]] inline TunedLaunch read_config(const kp_tuned_config* theirs) {
  const ReadStruct given(theirs, "config");
  check_flags(given->flags, 0, "config");
  check_extents(given->size, given->dimensions, "size");

  const auto extent = [&](std::size_t axis) {
    return axis < given->dimensions ? given->size[axis] : 1;
  };
  return {.size = {given->size[0], extent(1), extent(2)}, .stream = optional_stream(given->stream)};
}

void launch_directly(const detail::LoadedKernel& kernel, const LaunchConfig& config,
                     DirectArguments::Values& values) {
  kernel.check_config(config);
  kernel.function().launch({config, values.addresses.data()});
}

/// Whatever `DirectArguments` does not take. It stands apart to keep the usual launch's frame
/// small.
[[gnu::noinline]] void convert_and_launch(const kp_kernel* kernel, const LaunchConfig& config,
                                          const kp_argument* arguments, std::uint64_t count) {
  if (const auto* numba = std::get_if<NumbaKernel>(&kernel->kernel)) {
    numba->launch_with(config, ValueList(arguments, count).get());
  } else {
    kernel_as<CudaKernel>(kernel)->launch(config, ArgumentList(arguments, count).get());
  }
}

[[gnu::noinline]] void convert_and_launch(const TunedKernel& kernel, const TunedLaunch& launch,
                                          const kp_argument* arguments, std::uint64_t count) {
  kernel.launch_with(launch, ArgumentList(arguments, count).get());
}

}  // namespace

kp_status kp_kernel_launch(const kp_kernel* kernel, const kp_launch_config* config,
                           const kp_argument* arguments, uint64_t count, kp_error** error) {
  return guarded(error, [&] {
    const auto* cuda = std::get_if<CudaKernel>(&checked(kernel, "kernel").kernel);
    const LaunchConfig launch = read_config(config);

    DirectArguments::Values values;
    if (cuda != nullptr && kernel->direct.take(arguments, count, values)) [[likely]] {
      launch_directly(**cuda, launch, values);
    } else {
      convert_and_launch(kernel, launch, arguments, count);
    }
  });
}

kp_status kp_kernel_get_occupancy(const kp_kernel* kernel, const kp_launch_config* config,
                                  kp_occupancy_info* info, kp_error** error) {
  return guarded(error, [&] {
    const auto* numba = std::get_if<NumbaKernel>(&checked(kernel, "kernel").kernel);
    const LaunchConfig launch = read_config(config);
    const Occupancy answer = numba != nullptr ? numba->occupancy(launch)
                                              : kernel_as<CudaKernel>(kernel)->occupancy(launch);
    write_info(info, {.blocks_per_multiprocessor = answer.blocks_per_multiprocessor,
                      .active_blocks = answer.active_blocks,
                      .active_clusters = answer.active_clusters.value_or(0),
                      .fraction = answer.fraction});
  });
}

kp_status kp_kernel_launch_warp(const kp_kernel* kernel, const kp_warp_config* config,
                                const kp_argument* arguments, uint64_t count, kp_error** error) {
  return guarded(error, [&] {
    const auto& warp = kernel_as<WarpKernel>(kernel);
    launch_warp(warp, config, ValueList(arguments, count).get(), nullptr);
  });
}

kp_status kp_kernel_launch_warp_backward(const kp_kernel* kernel, const kp_warp_config* config,
                                         const kp_argument* arguments, const kp_argument* adjoints,
                                         uint64_t count, kp_error** error) {
  return guarded(error, [&] {
    const auto& warp = kernel_as<WarpKernel>(kernel);
    const std::vector<Value> values = read_values(arguments, count, "arguments");
    const std::vector<Value> gradients = read_values(adjoints, count, "adjoints");
    launch_warp(warp, config, values, &gradients);
  });
}

kp_status kp_kernel_launch_tuned(const kp_kernel* kernel, const kp_tuned_config* config,
                                 const kp_argument* arguments, uint64_t count, kp_error** error) {
  return guarded(error, [&] {
    const auto& tuned = kernel_as<TunedKernel>(kernel);
    const TunedLaunch launch = read_config(config);
    const detail::SizePlan* plan = detail::VariantChooser::of(tuned).kept_plan(launch.size);

    DirectArguments::Values values;
    if (plan == nullptr || plan->is_empty || !kernel->direct.take(arguments, count, values)) {
      convert_and_launch(tuned, launch, arguments, count);
      return;
    }

    if (!launch.stream) {
      launch_directly(*plan->kernel, plan->config, values);
      return;
    }
    LaunchConfig on_stream = plan->config;
    on_stream.stream = launch.stream;
    launch_directly(*plan->kernel, on_stream, values);
  });
}

kp_status kp_kernel_get_variant(const kp_kernel* kernel, const kp_tuned_config* config,
                                kp_variant_info* info, kp_error** error) {
  return guarded(error, [&] {
    const auto& tuned = kernel_as<TunedKernel>(kernel);
    const VariantChoice choice = tuned.choice(read_config(config).size);
    write_info(info, {.flags = choice.tuned_size ? std::uint32_t{KP_VARIANT_WINNER} : 0,
                      .name = tuned.variants()[choice.index].name.c_str(),
                      .grid = from_dim3(choice.config.grid),
                      .block = from_dim3(choice.config.block),
                      .cluster = from_dim3(choice.config.cluster.value_or(Dim3(0, 0, 0))),
                      .shared_bytes = choice.config.shared_bytes});
  });
}
