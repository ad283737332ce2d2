#include "kernelpack/kernel.hpp"

#include <algorithm>

#include "runtime/conversion.hpp"
#include "runtime/encoder.hpp"
#include "runtime/loaded.hpp"
#include "runtime/ordering.hpp"
#include "runtime/shapes.hpp"
#include "system/bytes.hpp"
#include "system/text.hpp"

namespace kp {
namespace {

constexpr std::size_t most_parameter_bytes = 32764;

/// Room for arguments, aligned for any of them.
struct alignas(256) ArgumentStorage {
  std::byte bytes[512];
};

bool lies_within(Dim3 shape, Dim3 largest) {
  return std::min({shape.x, shape.y, shape.z}) >= 1 && shape.x <= largest.x &&
         shape.y <= largest.y && shape.z <= largest.z;
}

}  // namespace

namespace detail {

LoadedKernel::LoadedKernel(std::shared_ptr<const LoadedImage> image, const KernelInfo& info)
    : image_(std::move(image)),
      info_(info),
      function_(image_->code->function(info)),
      limits_(function_->limits()) {
  std::size_t end = 0;
  std::size_t total = 0;
  for (const Parameter& parameter : info.parameters) {
    offsets_.push_back(round_up(end, std::clamp<std::size_t>(parameter.alignment, 8, 256)));
    end = offsets_.back() + parameter.size;
    total += parameter.size;
  }
  offsets_.push_back(end);
  if (total > most_parameter_bytes) {
    fail(ErrorKind::limit, "The parameters of {} take {} bytes, and the limit is {}.", info.name,
         total, most_parameter_bytes);
  }
}

void LoadedKernel::check_config(const LaunchConfig& config) const {
  const auto refuse_shape = [&](std::string_view what, Dim3 shape, Dim3 largest) {
    fail(ErrorKind::invalid_argument,
         "Cannot launch {} with a {} of {}: it must be at least 1,1,1 and at most {}.", info_.name,
         what, shape_text(shape), shape_text(largest));
  };
  if (!lies_within(config.grid, largest_grid)) {
    refuse_shape("grid", config.grid, largest_grid);
  }
  if (!lies_within(config.block, largest_block)) {
    refuse_shape("block", config.block, largest_block);
  }
  const std::int64_t threads = config.block.x * config.block.y * config.block.z;
  if (threads > limits_.block_threads) {
    fail(ErrorKind::invalid_argument,
         "Cannot launch {} with a block of {} threads: on {} it allows at most {}.", info_.name,
         threads, image_->device.id(), limits_.block_threads);
  }
  if (limits_.block && !is_same_shape(config.block, *limits_.block)) {
    fail(ErrorKind::invalid_argument,
         "Cannot launch {} with a block of {}: its __block_size__ is {}.", info_.name,
         shape_text(config.block), shape_text(*limits_.block));
  }
  if (config.shared_bytes > limits_.dynamic_shared_bytes) {
    fail(ErrorKind::invalid_argument,
         "Cannot launch {} with {} bytes of dynamic shared memory: on {} it allows at most {}.",
         info_.name, config.shared_bytes, image_->device.id(), limits_.dynamic_shared_bytes);
  }
  if (config.shared_carveout && (*config.shared_carveout < 0 || *config.shared_carveout > 100)) {
    fail(
        ErrorKind::invalid_argument,
        "Cannot launch {} with a shared-memory carve-out of {}: it is a percentage, from 0 to 100.",
        info_.name, *config.shared_carveout);
  }
  if (config.cluster || limits_.needs_cluster) [[unlikely]] {
    check_cluster(config);
  }
  if (config.stream) {
    check_stream_device(*config.stream, image_->device, info_.name);
  }
}

/// How large a cluster may be depends on the whole launch, so only the device can check that.
void LoadedKernel::check_cluster(const LaunchConfig& config) const {
  if (!config.cluster) {
    fail(ErrorKind::invalid_argument,
         "Cannot launch {} without a cluster: its __cluster_dims__ leaves the shape to the launch.",
         info_.name);
  }
  const Dim3 cluster = *config.cluster;
  const Device device = image_->device;
  const auto refuse = [&](ErrorKind kind, std::string_view reason) {
    fail(kind, "Cannot launch {} with a cluster of {}: {}.", info_.name, shape_text(cluster),
         reason);
  };

  if (std::min({cluster.x, cluster.y, cluster.z}) < 1) {
    refuse(ErrorKind::invalid_argument, "it must be at least 1,1,1");
  }
  if (!limits_.has_clusters && !is_same_shape(cluster, {})) {
    refuse(ErrorKind::unsupported,
           formatted("thread block clusters need a GPU of sm_90 or later, and this is {}",
                     device.is_gpu() ? device.target().name() : "the CPU"));
  }
  if (limits_.cluster && !is_same_shape(cluster, *limits_.cluster)) {
    refuse(ErrorKind::invalid_argument, "its __cluster_dims__ is " + shape_text(*limits_.cluster));
  }
  require_whole_clusters(info_.name, config.grid, cluster);
}

void LoadedKernel::require_runnable(const LaunchConfig& config) const {
  check_config(config);
  if (config.cluster && limits_.has_clusters) {
    function_->occupancy(config);  // It refuses a cluster that is too large.
  }
}

Occupancy LoadedKernel::occupancy(LaunchConfig config) const {
  // The grid has no bearing on the answer, so one cluster stands in for it.
  if (!config.cluster) {
    config.cluster = limits_.cluster;
  }
  config.grid =
      config.cluster && lies_within(*config.cluster, largest_grid) ? *config.cluster : Dim3();
  check_config(config);
  return function_->occupancy(config);
}

BlockSuggestion LoadedKernel::suggest_block(BlockNeeds needs) const {
  if (needs.most_threads < 1) {
    fail(ErrorKind::invalid_argument, "No block of {} has at most {} threads.", info_.name,
         needs.most_threads);
  }
  const std::size_t most_bytes = limits_.dynamic_shared_bytes;
  if (needs.shared_bytes > most_bytes ||
      needs.shared_bytes_per_thread > most_bytes - needs.shared_bytes) {
    fail(ErrorKind::invalid_argument,
         "No block of {} can have {} bytes of dynamic shared memory and {} for each thread: "
         "on {} it allows at most {}.",
         info_.name, needs.shared_bytes, needs.shared_bytes_per_thread, image_->device.id(),
         most_bytes);
  }

  needs.most_threads = std::min(needs.most_threads, limits_.block_threads);
  if (needs.shared_bytes_per_thread != 0) {
    const std::size_t fitting = (most_bytes - needs.shared_bytes) / needs.shared_bytes_per_thread;
    needs.most_threads = std::min(needs.most_threads, static_cast<std::int64_t>(fitting));
  }
  return function_->suggest_block(needs);
}

void LoadedKernel::launch(const LaunchConfig& config, std::span<const Argument> arguments) const {
  check_config(config);
  if (arguments.size() != info_.parameters.size()) {
    fail(ErrorKind::invalid_argument, "{} takes {}, but got {}.", info_.declaration(),
         counted(info_.parameters.size(), "argument"), arguments.size());
  }
  constexpr std::size_t usual_count = 32;
  if (arguments.size() <= usual_count && offsets_.back() <= sizeof(ArgumentStorage)) {
    ArgumentStorage storage;
    void* values[usual_count];
    launch_using(config, arguments, storage.bytes, values);
  } else {
    std::vector<ArgumentStorage> storage(offsets_.back() / sizeof(ArgumentStorage) + 1);
    std::vector<void*> values(arguments.size());
    launch_using(config, arguments, reinterpret_cast<std::byte*>(storage.data()), values.data());
  }
}

void LoadedKernel::launch_using(const LaunchConfig& config, std::span<const Argument> arguments,
                                std::byte* storage, void** values) const {
  const Device device = image_->device;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    values[i] = storage + offsets_[i];
    if (arguments[i].kind() == Argument::Kind::object ||
        convert_argument(arguments[i], info_.parameters[i], device, storage + offsets_[i]) !=
            Misfit::none) [[unlikely]] {
      launch_encoding(config, arguments, i, storage, values);
      return;
    }
  }
  function_->launch({config, values, arguments});
}

[[gnu::noinline]] void LoadedKernel::launch_encoding(const LaunchConfig& config,
                                                     std::span<const Argument> arguments,
                                                     std::size_t first, std::byte* storage,
                                                     void** values) const {
  const Device device = image_->device;
  std::vector<Argument> arrays;
  for (std::size_t i = first; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    const Parameter& parameter = info_.parameters[i];
    std::byte* slot = storage + offsets_[i];
    values[i] = slot;

    const auto subject = [this, i](const std::string& path) {
      const std::string name = info_.parameters[i].name + path;
      return formatted("Argument {}{} of {}", i + 1, name.empty() ? "" : formatted(" ({})", name),
                       info_.declaration());
    };
    if (argument.kind() == Argument::Kind::value) {
      encode({.device = device, .subject = subject, .arrays = &arrays}, parameter,
             argument.as_value(), slot);
    } else if (const Misfit misfit = convert_argument(argument, parameter, device, slot);
               misfit != Misfit::none) {
      fail(ErrorKind::invalid_argument, "{} {}.", subject(""),
           explain(misfit, argument, parameter, device));
    }
  }

  // A checked kernel may touch the arrays within structs, as it may those among the arguments.
  if (!arrays.empty()) {
    arrays.insert(arrays.end(), arguments.begin(), arguments.end());
    arguments = arrays;
  }
  function_->launch({config, values, arguments});

  for (const Argument& argument : arguments) {
    if (argument.kind() == Argument::Kind::object && argument.as_object().owner != nullptr) {
      hold_until_done(config.stream.value_or(Stream::default_on(device)),
                      argument.as_object().owner->lock());
    }
  }
}

}  // namespace detail

Kernel::Kernel(std::shared_ptr<const detail::LoadedKernel> loaded) : loaded_(std::move(loaded)) {}

Device Kernel::device() const {
  return loaded_->image().device;
}

const KernelInfo& Kernel::info() const {
  return loaded_->info();
}

Target Kernel::target() const {
  return loaded_->image().image->target;
}

void* Kernel::handle() const {
  return loaded_->function().handle();
}

void Kernel::launch_with(const LaunchConfig& config, std::span<const Argument> arguments) const {
  loaded_->launch(config, arguments);
}

Occupancy Kernel::occupancy(const LaunchConfig& config) const {
  return loaded_->occupancy(config);
}

BlockSuggestion Kernel::suggest_block(const BlockNeeds& needs) const {
  return loaded_->suggest_block(needs);
}

}  // namespace kp
