#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "kernelpack/module.hpp"
#include "runtime/loaded.hpp"

namespace kp::detail {

/// Somewhere that may have images of a module: a pack, a folder, a compiler.
struct Place {
  std::string name;  ///< For messages: "app.kpk".
  /// What it has, or could make, when asked on behalf of `wanted`.
  std::function<std::vector<Target>(Target wanted)> targets;
  std::function<Image(Target)> image;
  /// The open pack, if it is one. Each has its own copy of a program that several modules share.
  std::shared_ptr<const void> owner;
};

/// What the copies of a Module share: where its images are, and those fetched and loaded so far.
class ModuleState {
 public:
  ModuleState(std::string name, std::vector<Place> places);
  ~ModuleState();

  /// A module that searches `places` in order.
  static Module make(std::string name, std::vector<Place> places);
  static ModuleState& of(const Module& module) { return *module.state_; }

  const std::string& name() const { return name_; }
  const Image& image(Target target);
  std::shared_ptr<const LoadedImage> loaded(Device device);
  std::shared_ptr<const LoadedKernel> kernel(std::string_view name, Device device);

 private:
  struct OnDevice {
    std::shared_ptr<const LoadedImage> image;
    std::map<std::string, std::shared_ptr<const LoadedKernel>, std::less<>> kernels;
  };

  using SharedImage = std::shared_ptr<const Image>;

  /// Offers `use` the images that fit `wanted`, best first, until it takes one without throwing
  /// `ErrorKind::unsupported`. `who` names the device for the message of a miss.
  void choose(Target wanted, const std::string& who,
              const std::function<void(SharedImage, const Place&)>& use);
  SharedImage fetch(const Place& place, Target target);
  OnDevice& on_device(Device device);

  const std::string name_;
  const std::vector<Place> places_;
  std::mutex mutex_;
  std::map<std::pair<const Place*, Target>, SharedImage> fetched_;
  std::map<Target, SharedImage> chosen_;
  std::map<const Backend*, OnDevice> devices_;
};

}  // namespace kp::detail
