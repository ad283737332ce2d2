#pragma once

// Launches a Warp kernel whose arguments are laid out already. On the CPU a kernel has up to three
// forms (see `WarpEntry`), and the arguments decide which is the quickest that is right.

#include <cstddef>
#include <optional>

#include "frameworks/warp_layout.hpp"
#include "kernelpack/module.hpp"

namespace kp::frameworks {

/// Each is a C struct with a member for each parameter.
struct WarpArguments {
  std::byte* values = nullptr;
  std::byte* adjoints = nullptr;  ///< Only for a backward kernel.
};

void launch_quickest_form(const Module& module, Device device, const WarpDescription& kernel,
                          const WarpEntry& entry, const WarpBounds& bounds, WarpArguments arguments,
                          const std::optional<Stream>& stream);

}  // namespace kp::frameworks
