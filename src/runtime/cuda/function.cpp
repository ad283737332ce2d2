// Launches of a kernel on a GPU, and what the driver can tell about them ahead.
//
// Whatever differs between launches goes with the launch. The function's own attributes only ever
// grow more permissive, once, so that threads with different needs cannot race.

#include "runtime/cuda/function.hpp"

#include <array>
#include <mutex>

#include "core/target_choice.hpp"
#include "runtime/cuda/holding.hpp"
#include "runtime/shapes.hpp"

namespace kp::cuda {
namespace {

constexpr int first_with_programmatic_launches = 90;
constexpr std::int64_t portable_cluster_blocks = 8;
constexpr int first_driver_with_carveouts = 12050;
constexpr std::int64_t warp_threads = 32;

/// A `CUlaunchConfig`, with room for its attributes.
class LaunchDescription {
 public:
  explicit LaunchDescription(const LaunchConfig& config)
      : launch_{.grid = {narrow(config.grid.x), narrow(config.grid.y), narrow(config.grid.z)},
                .block = {narrow(config.block.x), narrow(config.block.y), narrow(config.block.z)},
                .shared_bytes = static_cast<unsigned>(config.shared_bytes),
                .stream = config.stream ? config.stream->handle() : nullptr} {}

  void add(LaunchAttribute::Id id, Dim3 value) {
    attributes_.at(launch_.attribute_count++) = {
        id, {narrow(value.x), narrow(value.y), narrow(value.z)}};
  }
  void add(LaunchAttribute::Id id, int value) { add(id, {value, 0, 0}); }

  bool has_attributes() const { return launch_.attribute_count != 0; }

  const ExtendedLaunch* get() {
    launch_.attributes = attributes_.data();
    return &launch_;
  }

 private:
  static unsigned narrow(std::int64_t checked) { return static_cast<unsigned>(checked); }

  ExtendedLaunch launch_;
  std::array<LaunchAttribute, 4> attributes_;
};

/// The driver asks for a block's shared memory through a callback that carries no data.
thread_local BlockNeeds needs_in_question;

std::size_t shared_bytes_in_question(int threads) {
  return needs_in_question.shared_bytes + threads * needs_in_question.shared_bytes_per_thread;
}

class CudaFunction final : public detail::DeviceFunction {
 public:
  CudaFunction(const Context& context, detail::Handle module, const KernelInfo& kernel)
      : context_(context),
        module_(std::move(module)),
        name_(kernel.name),
        action_("launch " + name_) {
    const RelaxedScope api(context_);
    check(api->get_function(&handle_, module_.get(), kernel.lowered_name.c_str()),
          "load the kernel " + name_);

    limits_.block_threads = attribute(FunctionAttribute::max_block_threads);
    limits_.dynamic_shared_bytes =
        device_attribute(context_.device, DeviceAttribute::shared_bytes_with_opt_in) -
        attribute(FunctionAttribute::static_shared_bytes);
    default_shared_bytes_ = attribute(FunctionAttribute::max_dynamic_shared_bytes);

    // A driver that lacks the extended launch does not know the attributes of clusters either.
    limits_.has_clusters =
        10 * device_attribute(context_.device, DeviceAttribute::capability_major) >=
        first_with_clusters;
    if (limits_.has_clusters && api->launch_extended != nullptr) {
      read_cluster_attributes();
    }
  }

  Limits limits() const override { return limits_; }
  void* handle() const override { return handle_; }

  void launch(const detail::Launch& launch) const override {
    const LaunchConfig& config = launch.config;
    const ContextScope api(context_);
    allow_shared_memory(config.shared_bytes);

    const bool is_extended = config.cluster || config.programmatic || config.shared_carveout;
    const Result result = is_extended ? launch_extended(launch) : launch_plainly(launch);
    if (result != success) [[unlikely]] {
      fail_launch(result, config);
    }

    // A graph does not keep the code of its kernels. The default stream is never captured.
    void* queue = config.stream ? config.stream->handle() : nullptr;
    if (queue != nullptr && capture_of(*context_.api, queue) == detail::Capture::active) {
      hold(context_, queue, module_);
    }
  }

  Occupancy occupancy(const LaunchConfig& config) const override {
    const RelaxedScope api(context_);
    const std::string action = "find the occupancy of " + name_;
    allow_shared_memory(config.shared_bytes);

    const CountActiveBlocks count_blocks =
        api->look_up("cuOccupancyMaxActiveBlocksPerMultiprocessor", action);
    const std::int64_t threads = volume_of(config.block);
    int resident = 0;
    check(count_blocks(&resident, handle_, static_cast<int>(threads), config.shared_bytes), action);

    const std::int64_t multiprocessors =
        device_attribute(context_.device, DeviceAttribute::multiprocessors);
    Occupancy answer{.blocks_per_multiprocessor = resident,
                     .active_blocks = resident * multiprocessors};
    if (config.cluster && limits_.has_clusters) {
      answer.active_clusters = count_clusters(config, action);
      answer.active_blocks = *answer.active_clusters * volume_of(*config.cluster);
    }

    const std::int64_t warps = answer.active_blocks * blocks(threads, warp_threads);
    const std::int64_t most_warps =
        multiprocessors *
        device_attribute(context_.device, DeviceAttribute::multiprocessor_threads) / warp_threads;
    answer.fraction = static_cast<double>(warps) / static_cast<double>(most_warps);
    return answer;
  }

  BlockSuggestion suggest_block(const BlockNeeds& needs) const override {
    const RelaxedScope api(context_);
    const std::string action = "suggest a block for " + name_;
    allow_shared_memory(needs.shared_bytes + needs.most_threads * needs.shared_bytes_per_thread);

    const SuggestBlock suggest = api->look_up("cuOccupancyMaxPotentialBlockSize", action);
    needs_in_question = needs;
    int grid = 0;
    int block = 0;
    check(suggest(&grid, &block, handle_, shared_bytes_in_question, 0,
                  static_cast<int>(needs.most_threads)),
          action);
    return {.block = block, .grid = grid};
  }

 private:
  int attribute(FunctionAttribute which) const {
    int value = 0;
    check(context_.api->get_function_attribute(&value, which, handle_), "load the kernel " + name_);
    return value;
  }

  void read_cluster_attributes() {
    using enum FunctionAttribute;
    if (const int width = attribute(cluster_width); width != 0) {
      limits_.cluster = Dim3(width, attribute(cluster_height), attribute(cluster_depth));
      allow_cluster(*limits_.cluster);
    } else {
      limits_.needs_cluster = attribute(cluster_must_be_set) != 0;
    }
    can_start_early_ = attribute(virtual_architecture) >= first_with_programmatic_launches;
  }

  void allow_shared_memory(std::size_t bytes) const {
    if (bytes > default_shared_bytes_) [[unlikely]] {
      set_once(shared_memory_allowed_, FunctionAttribute::max_dynamic_shared_bytes,
               static_cast<int>(limits_.dynamic_shared_bytes));
    }
  }

  void allow_cluster(Dim3 cluster) const {
    if (volume_of(cluster) > portable_cluster_blocks) {
      set_once(large_clusters_allowed_, FunctionAttribute::allows_large_clusters, 1);
    }
  }

  void set_once(std::once_flag& once, FunctionAttribute which, int value) const {
    std::call_once(
        once, [&] { check(context_.api->set_function_attribute(handle_, which, value), action_); });
  }

  Result launch_plainly(const detail::Launch& launch) const {
    const auto& [grid, block, shared_bytes, stream, cooperative] = launch.config;
    const Driver& api = *context_.api;
    void* queue = stream ? stream->handle() : nullptr;
    return cooperative ? api.launch_cooperative(handle_, grid.x, grid.y, grid.z, block.x, block.y,
                                                block.z, shared_bytes, queue, launch.values)
                       : api.launch(handle_, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                    shared_bytes, queue, launch.values, nullptr);
  }

  [[gnu::noinline]] Result launch_extended(const detail::Launch& launch) const {
    using Id = LaunchAttribute::Id;
    const LaunchConfig& config = launch.config;
    const Driver& api = *context_.api;
    LaunchDescription description(config);

    if (config.cluster && limits_.has_clusters) {
      if (api.launch_extended == nullptr) {
        api.look_up("cuLaunchKernelEx", action_ + " with a cluster");
      }
      allow_cluster(*config.cluster);
      description.add(Id::cluster, *config.cluster);
    }
    if (config.programmatic && can_start_early_) {
      description.add(Id::programmatic, 1);
    }
    if (config.shared_carveout) {
      require_carveouts();
      description.add(Id::shared_carveout, *config.shared_carveout);
    }
    if (!description.has_attributes()) {
      return launch_plainly(launch);
    }

    if (config.cooperative) {
      description.add(Id::cooperative, 1);
    }
    return api.launch_extended(description.get(), handle_, launch.values, nullptr);
  }

  /// Older drivers have a carve-out only for the function, which all its launches would share.
  void require_carveouts() const {
    int version = 0;
    context_.api->get_version(&version);
    if (version < first_driver_with_carveouts || context_.api->launch_extended == nullptr) {
      fail(
          ErrorKind::unsupported,
          "Cannot launch {} with a shared-memory carve-out: that needs a driver for CUDA 12.5, and "
          "this one supports CUDA {}.",
          name_, context_.api->version());
    }
  }

  std::int64_t count_clusters(const LaunchConfig& config, std::string_view action) const {
    const AskAboutClusters count = context_.api->look_up("cuOccupancyMaxActiveClusters", action);
    allow_cluster(*config.cluster);
    LaunchDescription description(config);
    description.add(LaunchAttribute::Id::cluster, *config.cluster);

    // The driver would count clusters that it cannot launch.
    require_cluster_fits(config, *config.cluster);
    int clusters = 0;
    check(count(&clusters, handle_, description.get()), action);
    return clusters;
  }

  /// The driver has one code for all that can be wrong with a cluster, so this finds out which.
  /// A kernel's own cluster is not held against the grid any sooner, since with `__block_size__`
  /// the grid may count clusters, and no attribute says so.
  [[noreturn, gnu::noinline]] void fail_launch(Result result, const LaunchConfig& config) const {
    const std::optional<Dim3> cluster = config.cluster ? config.cluster : limits_.cluster;
    if (cluster && result == invalid_cluster_size) {
      require_whole_clusters(name_, config.grid, *cluster);
      require_cluster_fits(config, *cluster);
    }
    fail_driver(result, action_);
  }

  void require_cluster_fits(const LaunchConfig& config, Dim3 cluster) const {
    const AskAboutClusters find_largest =
        context_.api->look_up("cuOccupancyMaxPotentialClusterSize", action_);
    int largest = 0;
    if (find_largest(&largest, handle_, LaunchDescription(config).get()) == success &&
        volume_of(cluster) > largest) {
      fail(ErrorKind::invalid_argument,
           "Cannot launch {} with a cluster of {} blocks: with this block and shared memory, "
           "the GPU allows it at most {}.",
           name_, volume_of(cluster), largest);
    }
  }

  const Context& context_;
  detail::Handle module_;
  std::string name_;
  std::string action_;
  void* handle_ = nullptr;
  Limits limits_;
  std::size_t default_shared_bytes_ = 0;
  /// Code that was built for an older GPU has no way to wait for the previous kernel.
  bool can_start_early_ = false;
  mutable std::once_flag shared_memory_allowed_;
  mutable std::once_flag large_clusters_allowed_;
};

}  // namespace

std::unique_ptr<detail::DeviceFunction> load_function(const Context& context, detail::Handle module,
                                                      const KernelInfo& kernel) {
  return std::make_unique<CudaFunction>(context, std::move(module), kernel);
}

}  // namespace kp::cuda
