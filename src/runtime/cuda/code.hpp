#pragma once

#include <memory>

#include "runtime/backend.hpp"
#include "runtime/cuda/context.hpp"

namespace kp::cuda {

/// Loads a cubin or PTX.
std::unique_ptr<detail::DeviceCode> load_code(const Context& context, const Image& image);

}  // namespace kp::cuda
