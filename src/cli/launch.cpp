#include <algorithm>
#include <chrono>

#include "cli/commands.hpp"
#include "cli/contents.hpp"
#include "cli/launch_operands.hpp"
#include "cli/launch_values.hpp"
#include "frameworks/description.hpp"
#include "frameworks/lookup.hpp"
#include "kernelpack/numba.hpp"
#include "kernelpack/tuning.hpp"
#include "kernelpack/warp.hpp"
#include "system/log.hpp"

namespace kp::cli {
namespace {

/// Launches `repeat` times from the same inputs, writes the outputs, and gives the median time.
double time_launches(const std::function<void()>& launch, const LaunchOperands& operands,
                     Device device, std::int64_t repeat) {
  std::vector<double> times;
  for (std::int64_t i = 0; i < repeat; ++i) {
    if (i > 0) {
      operands.reset();
    }
    const auto start = std::chrono::steady_clock::now();
    launch();
    device.synchronize();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    times.push_back(time.count());
    if (i == 0) {
      operands.collect();
    }
  }
  operands.commit();
  std::ranges::sort(times);
  return (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;
}

using Launch = std::function<void()>;
using Words = std::span<const std::string>;

void refuse_flags(const Arguments& arguments, std::initializer_list<const char*> flags,
                  std::string_view reason) {
  for (const char* flag : flags) {
    if (arguments.has(flag)) {
      fail_usage("{} does not apply: {}.", flag, reason);
    }
  }
}

LaunchConfig parse_config(const Arguments& arguments) {
  refuse_flags(arguments, {"--tiled", "--backward"}, "it goes with --dim");
  LaunchConfig config{.grid = parse_extent(arguments, "--grid"),
                      .block = parse_extent(arguments, "--block"),
                      .shared_bytes = static_cast<std::size_t>(arguments.number("--shared", 0, 0)),
                      .cooperative = arguments.has("--cooperative")};

  if (arguments.has("--cluster")) {
    config.cluster = parse_extent(arguments, "--cluster");
  }
  if (arguments.has("--shared-carveout")) {
    const std::int64_t percent = arguments.number("--shared-carveout", 0, 0);
    if (percent > 100) {
      fail_usage("--shared-carveout takes a percentage, not {}.", percent);
    }
    config.shared_carveout = static_cast<int>(percent);
  }
  return config;
}

WarpLaunch parse_warp_config(const Arguments& arguments) {
  refuse_flags(arguments,
               {"--grid", "--block", "--shared", "--cooperative", "--cluster", "--shared-carveout"},
               "--dim takes its place");
  WarpLaunch config;
  const std::string dim = arguments.required("--dim");
  for (const std::string_view part : split(dim, ',')) {
    const auto extent = parse_number<std::int64_t>(trim(part));
    if (!extent) {
      fail_usage("--dim takes X[,Y,...], not '{}'.", dim);
    }
    config.dim.extents.push_back(*extent);
  }
  if (const auto tiled = arguments.value("--tiled")) {
    if (tiled != "true" && tiled != "false") {
      fail_usage("--tiled takes true or false, not '{}'.", *tiled);
    }
    config.tiled = tiled == "true";
  }
  return config;
}

Launch prepare(const Kernel& kernel, const LaunchConfig& config, Words words,
               LaunchOperands& operands) {
  const std::vector<Parameter>& parameters = kernel.info().parameters;
  if (words.size() != parameters.size()) {
    // Nothing is read, and the launch says what the kernel takes.
    return [=] { kernel.launch_with(config, std::vector(words.size(), Argument::integer(0))); };
  }

  const auto values =
      std::make_shared<const std::vector<Value>>(parse_values(words, operands, parameters));
  std::vector<Argument> arguments;
  std::ranges::transform(*values, parameters, std::back_inserter(arguments), argument_for);
  // The arguments refer to the values.
  return [kernel, config, arguments, values] { kernel.launch_with(config, arguments); };
}

Launch prepare(const NumbaKernel& kernel, const LaunchConfig& config, Words words,
               LaunchOperands& operands) {
  return [=, values = parse_values(words, operands)] { kernel.launch_with(config, values); };
}

/// Backward, the second half of the words are the adjoints.
Launch prepare(const WarpKernel& kernel, const WarpLaunch& config, bool backward, Words words,
               LaunchOperands& operands) {
  const std::size_t count = backward ? (words.size() + 1) / 2 : words.size();
  const std::vector<Value> values = parse_values(words.first(count), operands);
  const std::vector<Value> adjoints = parse_values(words.subspan(count), operands);
  return [=] {
    backward ? kernel.backward(config, values, adjoints) : kernel.launch_with(config, values);
  };
}

int run_prepared(const Arguments& arguments, const Launch& launch, const LaunchOperands& operands,
                 Device device, Target target) {
  const std::int64_t repeat = arguments.number("--repeat", 1, 1);
  const double median = time_launches(launch, operands, device, repeat);

  if (arguments.has("--json")) {
    print(
        formatted("{{\"median_ms\": {}, \"repeat\": {}, \"device\": \"{}\", \"target\": \"{}\"}}\n",
                  median, repeat, device.id(), target.name()));
  } else if (arguments.has("--repeat")) {
    write_log(formatted("{:.4g} ms on {}, the median of {}", median, device.id(), repeat));
  }
  return 0;
}

int run_tuned(const Arguments& arguments) {
  refuse_flags(arguments,
               {"--grid", "--block", "--shared", "--cooperative", "--cluster", "--shared-carveout",
                "--dim", "--tiled", "--backward"},
               "with --size, the variant has the launch's shape");
  const Dim3 size = parse_extent(arguments, "--size");
  const Contents contents(arguments.operands()[0]);
  const Device device = contents.chosen_device(arguments);
  const VariantChoice choice =
      contents.required_pack().tuned_kernel(arguments.operands()[1], device).choice(size);

  LaunchOperands operands(device);
  const Launch launch =
      prepare(choice.kernel, choice.config, std::span(arguments.operands()).subspan(2), operands);
  return run_prepared(arguments, launch, operands, device, choice.kernel.target());
}

int run_launch(const Arguments& arguments) {
  using namespace frameworks;
  arguments.number("--repeat", 1, 1);  // Wrong usage is told before any file is read.
  if (arguments.has("--size")) {
    return run_tuned(arguments);
  }

  const auto warp_config =
      arguments.has("--dim") ? std::optional(parse_warp_config(arguments)) : std::nullopt;
  const LaunchConfig config = warp_config ? LaunchConfig() : parse_config(arguments);
  const std::span words = std::span(arguments.operands()).subspan(2);

  const Contents contents(arguments.operands()[0]);
  const auto [module, name] = contents.locate_kernel(arguments.operands()[1]);
  const Device device = contents.chosen_device(arguments);
  if (contents.pack()) {
    refuse_numba_on_cpu(*contents.pack(), arguments.operands()[1], device);
  }

  LaunchOperands operands(device);
  Launch launch;
  if (warp_config) {
    launch = prepare(WarpKernel(module, name, device), *warp_config, arguments.has("--backward"),
                     words, operands);
  } else if (!described_kernels(module, name, device, warp_attribute).empty()) {
    fail_usage("{} is a Warp kernel, so it takes --dim in place of --grid and --block.", name);
  } else if (!described_kernels(module, name, device, numba_attribute).empty()) {
    launch = prepare(NumbaKernel(module, name, device), config, words, operands);
  } else {
    launch = prepare(module.kernel(name, device), config, words, operands);
  }
  return run_prepared(arguments, launch, operands, device, image_for(module, device).target);
}

}  // namespace

Command launch_command() {
  return {
      .name = "launch",
      .usage =
          "PACK KERNEL --grid X[,Y[,Z]] --block X[,Y[,Z]] [--shared BYTES]\n"
          "           [--device cpu|cuda:N] [--repeat N] [--json] ARG...\n"
          "An ARG is a number, in:x.npy, inout:y.npy, out:z.npy:float32:32x32, a vector, [1,2,3],\n"
          "a struct, {dt=0.1,x=in:x.npy}, or none.\n"
          "A Warp kernel takes --dim X[,Y,...] in place of a grid and a block, and a kernel with\n"
          "variants --size X[,Y[,Z]].",
      .summary = "Run one kernel on .npy files.",
      .flags =
          {{"--grid", "X[,Y[,Z]]", "Blocks in the grid."},
           {"--block", "X[,Y[,Z]]", "Threads in a block."},
           {"--shared", "BYTES", "Dynamic shared memory for each block."},
           {"--cooperative", "",
            "Run all blocks at once, for a kernel that synchronises its grid."},
           {"--cluster", "X[,Y[,Z]]", "Blocks in a cluster, from sm_90 on."},
           {"--shared-carveout", "PERCENT", "Shared memory to set aside; the rest is L1 cache."},
           {"--size", "X[,Y[,Z]]", "The size of the problem, for a kernel with variants."},
           {"--dim", "X[,Y,...]", "The dim of a Warp kernel, as wp.launch takes it."},
           {"--tiled", "true|false", "Whether --dim counts blocks; by default the kernel tells."},
           {"--backward", "", "Run a Warp kernel backward. An adjoint for each ARG follows them."},
           {"--device", "cpu|cuda:N", "By default a GPU that the pack has code for, else the CPU."},
           {"--repeat", "N", "Time N launches. Each starts from the same arrays."},
           {"--json", "", "Print the median time of a launch to its completion."}},
      .fewest_operands = 2,
      .most_operands = Command::any_number,
      .run = run_launch};
}

}  // namespace kp::cli
