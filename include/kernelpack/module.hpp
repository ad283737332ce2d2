#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/image.hpp"
#include "kernelpack/kernel.hpp"
#include "kernelpack/variable.hpp"

namespace kp {

class Pack;

namespace detail {
class ModuleState;
}

/// A name, with one image for each target. Code is found and loaded when a device first needs it.
/// Copies refer to the same module, and so share its variables. Any thread may use it.
///
/// This header makes modules that never compile. `define_module` makes one from source.
class Module {
 public:
  /// A module of images that are at hand.
  Module(std::string name, std::vector<Image> images);

  /// A module of one `.ptx`, `.cubin`, `.fatbin` or `.so` file, named after its stem.
  static Module from_file(const std::filesystem::path& file);

  /// A module that is loaded by name, with no source: from the first of `packs` that has code for
  /// the device, or else from `folder`. There it may be `NAME.kpk`, or `NAME.EXT` or
  /// `NAME.TARGET.EXT` with an extension as above. A miss lists the places searched.
  static Module find(std::string name, const std::vector<Pack>& packs,
                     const std::filesystem::path& folder = {});

  const std::string& name() const;

  /// `Image::kernel` says which names are understood.
  Kernel kernel(std::string_view name, Device device) const;
  Variable variable(std::string_view name, Device device) const;

  /// The image that `device` runs, which is loaded if need be. It lives as long as the module.
  const Image& image(Device device) const;

  /// The best image for a device whose target is `target`, or exactly that PTX. Needs no device.
  const Image& image(Target target) const;

 private:
  friend class detail::ModuleState;
  explicit Module(std::shared_ptr<detail::ModuleState> state);

  std::shared_ptr<detail::ModuleState> state_;
};

}  // namespace kp
