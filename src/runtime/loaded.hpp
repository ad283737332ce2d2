#pragma once

#include <memory>
#include <vector>

#include "runtime/backend.hpp"

namespace kp::detail {

/// An image on a device.
struct LoadedImage {
  Device device;
  std::shared_ptr<const Image> image;
  std::shared_ptr<DeviceCode> code;  ///< The modules of one program have the same.
};

/// A kernel of a loaded image, with what a launch needs worked out ahead.
class LoadedKernel {
 public:
  /// `info` is one of the image's own kernels.
  LoadedKernel(std::shared_ptr<const LoadedImage> image, const KernelInfo& info);

  const LoadedImage& image() const { return *image_; }
  const KernelInfo& info() const { return info_; }
  const DeviceFunction& function() const { return *function_; }

  void launch(const LaunchConfig& config, std::span<const Argument> arguments) const;
  /// The first step of a launch, for a caller that converts the arguments itself.
  void check_config(const LaunchConfig& config) const;
  /// Throws what a launch would for `config`, and launches nothing.
  void require_runnable(const LaunchConfig& config) const;
  Occupancy occupancy(LaunchConfig config) const;
  BlockSuggestion suggest_block(BlockNeeds needs) const;

 private:
  void check_cluster(const LaunchConfig& config) const;
  void launch_using(const LaunchConfig& config, std::span<const Argument> arguments,
                    std::byte* storage, void** values) const;
  /// Goes on from the `first` argument that is not quickly converted: a `Value`, an object to
  /// keep alive, or a wrong one.
  void launch_encoding(const LaunchConfig& config, std::span<const Argument> arguments,
                       std::size_t first, std::byte* storage, void** values) const;

  std::shared_ptr<const LoadedImage> image_;
  const KernelInfo& info_;
  std::unique_ptr<DeviceFunction> function_;
  DeviceFunction::Limits limits_;
  std::vector<std::size_t> offsets_;  ///< Of each argument, and then of their end.
};

}  // namespace kp::detail
