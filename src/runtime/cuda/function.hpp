#pragma once

#include <memory>

#include "runtime/backend.hpp"
#include "runtime/cuda/context.hpp"

namespace kp::cuda {

/// A kernel of a loaded `module`, which it keeps.
std::unique_ptr<detail::DeviceFunction> load_function(const Context& context, detail::Handle module,
                                                      const KernelInfo& kernel);

}  // namespace kp::cuda
