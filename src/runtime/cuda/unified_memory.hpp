#pragma once

// Pinned and managed memory, which the host and the GPUs reach at one address. Only the driver can
// tell it from other memory, whichever library allocated it.

#include "kernelpack/argument.hpp"

namespace kp::cuda {

/// Whether the bytes at `pointer`, as far as they are known, are such memory for `gpu`.
bool is_unified(const Argument::Pointer& pointer, Device gpu);

/// Makes such memory of `gpu` safe for the host to use, by waiting for all work on that GPU.
void take_to_host(const Argument::Pointer& pointer, Device gpu);

}  // namespace kp::cuda
