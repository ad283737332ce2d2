#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "runtime/cpu/executor.hpp"

namespace kp::cpu {

/// Memory aligned to 256 bytes. If `pooled`, a large block is kept for reuse when it is freed,
/// because touching fresh pages costs more than a pass over them.
std::shared_ptr<void> allocate_block(std::size_t size, bool pooled);

/// Every block in use, for kernels that check their accesses.
std::vector<Extent> live_blocks();

}  // namespace kp::cpu
