#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/detail/home.hpp"

namespace kp {

/// What really compiles or links.
enum class CompilerBackend { nvrtc, nvvm, nvjitlink, driver, clang, nvcc };

/// "NVRTC", "NVVM", "nvJitLink", "driver", "Clang" or "nvcc".
std::string_view name_of(CompilerBackend backend);

/// One thing that kernelpack looks for on a machine.
struct Component {
  std::string name;
  bool found = false;
  std::string detail;  ///< Its version and place, or why it is missing and how to get it.
};

/// Looks for the driver, the devices, every compiler and the cache. `kernelpack doctor` prints
/// this.
std::vector<Component> survey_toolchain();

}  // namespace kp
