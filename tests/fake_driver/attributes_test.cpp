// Clusters, the other attributes of a launch, and occupancy.

#include "fake_driver/fixture.hpp"

namespace kp::test {

class DriverAttributes : public WithFakeDriver {
 protected:
  static Kernel kernel_on(Device device, int cluster_dims = 0) {
    fake_set_cluster_dims(cluster_dims);
    Kernel kernel = module().kernel("iota<float>", device);
    fake_set_cluster_dims(0);
    return kernel;
  }

  /// What the driver was told besides the shape.
  static std::string attributes_of(const Kernel& kernel, const LaunchConfig& config) {
    constexpr std::string_view end_of_shape = "shared bytes";
    kernel.launch(config, nullptr);
    const std::string launch = fake_last_launch();
    return launch.substr(launch.find(end_of_shape) + end_of_shape.size());
  }
};

TEST_F(DriverAttributes, EachGoesWithItsOwnLaunchOnly) {
  const Kernel kernel = kernel_on(gpu);
  EXPECT_EQ(attributes_of(kernel, {.grid = {4, 2},
                                   .cooperative = true,
                                   .cluster = Dim3(2, 2),
                                   .programmatic = true,
                                   .shared_carveout = 0}),
            " together, cluster 2,2,1, early, carve-out 0");
  EXPECT_EQ(attributes_of(kernel, {.shared_carveout = 100}), ", carve-out 100");
  EXPECT_EQ(attributes_of(kernel, {}), "");
  EXPECT_ERROR(kernel.launch({.shared_carveout = 101}, nullptr), invalid_argument, "percentage");
  EXPECT_ERROR(kernel.launch({.shared_carveout = -1}, nullptr), invalid_argument, "percentage");
}

TEST_F(DriverAttributes, TheFirstFiveFieldsAreStillFilledAndBoundByPosition) {
  LaunchConfig config{2, 32, 16, std::nullopt, true};
  auto& [grid, block, shared_bytes, stream, cooperative] = config;
  shared_bytes += grid.x + block.x;

  const auto [copied_grid, copied_block, copied_bytes, copied_stream, is_cooperative] = config;
  EXPECT_EQ(copied_bytes, 50);
  EXPECT_EQ(attributes_of(kernel_on(gpu), config), " together");
}

TEST_F(DriverAttributes, LargeClustersAreAskedForOnce) {
  const Kernel kernel = kernel_on(gpu);
  trace();
  for (const int blocks : {8, 16, 16}) {
    kernel.launch({.grid = 16, .cluster = blocks}, nullptr);
  }
  EXPECT_EQ(trace(), "launch on 0; allow large clusters; launch on 0; launch on 0");
}

TEST_F(DriverAttributes, AWrongClusterIsNamed) {
  const Kernel kernel = kernel_on(gpu);
  EXPECT_ERROR(kernel.launch({.cluster = Dim3(1, 0)}, nullptr), invalid_argument, "at least 1,1,1");
  EXPECT_ERROR(kernel.launch({.grid = {4, 3}, .cluster = Dim3(2, 2)}, nullptr), invalid_argument,
               "grid of 4,3,1", "multiple of the cluster, 2,2,1");
  EXPECT_ERROR(kernel.launch({.grid = 32, .cluster = 32}, nullptr), invalid_argument,
               "cluster of 32 blocks", "at most 16");
}

TEST_F(DriverAttributes, AKernelsOwnClusterHolds) {
  const Kernel fixed = kernel_on(gpu, 16);
  EXPECT_EQ(attributes_of(fixed, {.grid = 32}), "");
  EXPECT_EQ(fixed.occupancy({.block = 1024}).active_clusters, 4);
  EXPECT_ERROR(fixed.launch({.grid = 24}, nullptr), invalid_argument, "the cluster, 16,1,1");
  EXPECT_ERROR(fixed.launch({.grid = 16, .cluster = 2}, nullptr), invalid_argument,
               "__cluster_dims__ is 16,1,1");

  const Kernel open = kernel_on(gpu, -1);
  EXPECT_EQ(attributes_of(open, {.grid = 2, .cluster = 2}), ", cluster 2,1,1");
  EXPECT_ERROR(open.launch({.grid = 2}, nullptr), invalid_argument, "without a cluster");
}

TEST_F(DriverAttributes, AnOlderGpuRefusesClustersAndRunsKernelsInTurn) {
  const Kernel kernel = kernel_on(old_gpu);
  EXPECT_ERROR(kernel.launch({.grid = 2, .cluster = 2}, nullptr), unsupported, "sm_90", "sm_80");
  EXPECT_EQ(attributes_of(kernel, {.cluster = 1, .programmatic = true}), "");
}

TEST_F(DriverAttributes, CodeThatCannotWaitDoesNotStartEarly) {
  const Module older("kernels", {image("compute_75")});
  EXPECT_EQ(attributes_of(older.kernel("iota<float>", gpu), {.programmatic = true}), "");
}

TEST_F(DriverAttributes, OccupancyCountsWholeWarpsAndLargeSharedMemory) {
  const Kernel kernel = kernel_on(gpu);
  const Occupancy cramped = kernel.occupancy({.block = {10, 10}, .shared_bytes = 100'000});
  EXPECT_EQ(cramped.blocks_per_multiprocessor, 2);
  EXPECT_EQ(cramped.active_blocks, 64);
  EXPECT_EQ(cramped.fraction, 0.125);
  EXPECT_FALSE(cramped.active_clusters);

  const Occupancy clustered = kernel.occupancy({.block = 1024, .cluster = 12});
  EXPECT_EQ(clustered.active_clusters, 4);
  EXPECT_EQ(clustered.active_blocks, 48);

  EXPECT_ERROR(kernel.occupancy({.block = 2048}), invalid_argument, "block of 2048");
  EXPECT_ERROR(kernel.occupancy({.cluster = 32}), invalid_argument, "at most 16");
  EXPECT_ERROR(kernel.occupancy({.cluster = 0}), invalid_argument, "at least 1,1,1");
}

TEST_F(DriverAttributes, ASuggestedBlockFitsItsSharedMemory) {
  const Kernel kernel = kernel_on(gpu);
  EXPECT_EQ(kernel.suggest_block({.most_threads = 1 << 20}).block, 1024);

  const auto [block, grid] =
      kernel.suggest_block({.shared_bytes = 27 * 1024UL, .shared_bytes_per_thread = 1024});
  EXPECT_EQ(block, 200);
  EXPECT_EQ(grid, 32);

  EXPECT_ERROR(kernel.suggest_block({.most_threads = 0}), invalid_argument, "at most 0 threads");
  EXPECT_ERROR(kernel.suggest_block({.shared_bytes_per_thread = SIZE_MAX}), invalid_argument,
               "232448");
}

}  // namespace kp::test
