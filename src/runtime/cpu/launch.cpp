// Checks a launch, picks the variant that fits it, and shares its blocks among threads.
#include <algorithm>
#include <cstring>
#include <limits>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include <kernelpack/error.hpp>

#include "runtime/cpu/executor.hpp"
#include "runtime/cpu/pool.hpp"
#include "runtime/cpu/processor.hpp"
#include "runtime/cpu/scheduler.hpp"
#include "runtime/cpu/services.hpp"
#include "runtime/cpu/task.hpp"
#include "system/interruption.hpp"
#include "system/processor/processor.hpp"

namespace kp::cpu {
namespace {

// A GPU's limits, which the compiler relies on.
constexpr Shape largest_grid = {std::numeric_limits<std::int32_t>::max(), 65535, 65535};
constexpr Shape largest_block = {1024, 1024, 64};

thread_local unsigned one_core_scopes = 0;

void check_launch(const abi::Kernel& kernel, Shape grid, Shape block, std::size_t dynamic_bytes) {
  const auto refuse = [&](const std::string& why) {
    throw Error(ErrorKind::invalid_argument,
                "cannot launch " + std::string(kernel.name) + ": " + why);
  };
  const auto check_shape = [&](const char* what, Shape shape, Shape largest) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] < 1 || shape[axis] > largest[axis]) {
        refuse(std::string("the ") + what + "'s " + "xyz"[axis] + " size is " +
               std::to_string(shape[axis]) + ", and must be from 1 to " +
               std::to_string(largest[axis]));
      }
    }
  };
  check_shape("grid", grid, largest_grid);
  check_shape("block", block, largest_block);
  if (const std::uint32_t threads = block[0] * block[1] * block[2];
      threads > abi::max_block_threads) {
    refuse("a block of " + std::to_string(threads) + " threads is over the limit of 1024");
  }
  if (dynamic_bytes > max_shared_bytes ||
      dynamic_bytes + kernel.static_shared_bytes > max_shared_bytes) {
    refuse(std::to_string(kernel.static_shared_bytes) + " static and " +
           std::to_string(dynamic_bytes) +
           " dynamic bytes of shared memory are over the limit of " +
           std::to_string(max_shared_bytes));
  }
}

const abi::Variant& choose_variant(const abi::Kernel& kernel, Shape grid, Shape block) {
  const bool indices_fit = std::uint64_t{grid[0]} * block[0] <= largest_grid[0];
  const auto fits = [&](const abi::Variant& variant) {
    return variant.instruction_set <= instruction_set() && block[0] >= variant.shortest_row &&
           (variant.layout == abi::Layout::one_thread || indices_fit) &&
           (variant.layout != abi::Layout::whole_rows || block[0] % variant.width == 0);
  };
  return *std::find_if(kernel.variants, kernel.variants + kernel.variant_count - 1, fits);
}

/// The threads of a block, dealt to groups of lanes.
struct Deal {
  std::vector<abi::Group> groups;
  std::vector<std::uint32_t> lane_indices;
};

std::uint32_t low_lanes(std::uint32_t count, std::uint32_t width) {
  return ~0U >> (32 - std::min(count, width));
}

Deal deal_by_rows(Shape block, std::uint32_t width) {
  Deal deal;
  deal.groups.reserve((block[0] + width - 1) / width * block[1] * block[2]);
  for (std::uint32_t z = 0; z < block[2]; ++z) {
    for (std::uint32_t y = 0; y < block[1]; ++y) {
      for (std::uint32_t x = 0; x < block[0]; x += width) {
        deal.groups.push_back({{x, y, z}, low_lanes(block[0] - x, width)});
      }
    }
  }
  return deal;
}

Deal deal_packed(Shape block, std::uint32_t width) {
  const std::uint32_t threads = block[0] * block[1] * block[2];
  Deal deal;
  deal.lane_indices.resize((threads + width - 1) / width * width * 3);
  Shape index = {};
  for (std::uint32_t first = 0; first < threads; first += width) {
    deal.groups.push_back({index, low_lanes(threads - first, width)});
    std::uint32_t* table = &deal.lane_indices[std::size_t{first} * index.size()];
    for (std::uint32_t lane = 0; lane < std::min(width, threads - first); ++lane) {
      for (std::size_t axis = 0; axis < index.size(); ++axis) {
        table[axis * width + lane] = index[axis];
      }
      advance(index, block);
    }
  }
  return deal;
}

Deal deal_threads(const abi::Variant& variant, Shape block) {
  if (variant.layout == abi::Layout::one_thread) {
    return {};
  }
  return variant.layout == abi::Layout::packed ? deal_packed(block, variant.width)
                                               : deal_by_rows(block, variant.width);
}

class GridWork final : public SharedWork {
 public:
  GridWork(Grid& grid, Lookout* lookout) : grid_(grid), lookout_(lookout) {}

  void help() noexcept override {
    // Whatever rounding mode or traps the application has set, a kernel computes as on a GPU.
    const bool flush = (grid_.handle.kernel->flags & abi::kernel_flushes_denormals) != 0;
    const processor::FloatMode application_mode = processor::float_mode();
    processor::set_float_mode(processor::kernel_float_mode(application_mode, flush));
    try {
      run_blocks(grid_, lookout_ != nullptr && lookout_->is_own_thread() ? lookout_ : nullptr);
    } catch (const std::bad_alloc&) {
      grid_.fail("out of memory for the stacks of its threads");
    }
    processor::set_float_mode(application_mode);
  }

  void idle() noexcept override {
    if (lookout_ != nullptr && lookout_->is_due_now()) {
      lookout_->check();
    }
  }

 private:
  Grid& grid_;
  Lookout* lookout_;
};

/// Gives the work that the grid has queued.
std::vector<Child> run_grid(KernelHandle kernel, Shape grid, Shape block,
                            std::size_t dynamic_shared_bytes, void** arguments,
                            std::span<const Extent> buffers) {
  const abi::Variant& variant = choose_variant(*kernel.kernel, grid, block);
  const Deal deal = deal_threads(variant, block);
  const abi::Context prototype = {
      .services = &services,
      .arguments = arguments,
      .groups = deal.groups.data(),
      .lane_indices = deal.lane_indices.data(),
      .group_count = static_cast<std::uint32_t>(deal.groups.size()),
      .static_shared_bytes = kernel.kernel->static_shared_bytes,
      .dynamic_shared_bytes = static_cast<std::uint32_t>(dynamic_shared_bytes),
      .grid_size = grid,
      .block_size = block,
  };

  Grid state(kernel, variant, prototype, buffers);
  std::optional<Lookout> lookout;
  if ((state.block_count > 1 || variant.suspends != 0) && can_be_interrupted()) {
    lookout.emplace(state);
  }
  GridWork work(state, lookout ? &*lookout : nullptr);
  const unsigned cores = one_core_scopes != 0 || state.is_watched() ? 1 : thread_count();
  share(work, std::min<std::uint64_t>(cores, state.block_count) - 1);

  if (lookout) {
    lookout->rethrow();
  }
  if (state.failed()) {
    throw KernelFailure(state.fault(), "kernel " + std::string(kernel.kernel->name) +
                                           " failed: " + state.failure());
  }
  return state.children.take();
}

std::vector<Child> run_child(const ChildLaunch& child, std::span<const Extent> buffers) {
  const auto& [grid, block, shared_bytes, stream] = child.shape;
  try {
    check_launch(*child.kernel.kernel, grid, block, shared_bytes);
  } catch (const Error& error) {
    throw KernelFailure(Fault::other, std::string("a kernel ") + error.what());
  }
  return run_grid(child.kernel, grid, block, shared_bytes, child.arguments.values(), buffers);
}

std::vector<Child> run_child(const ChildTransfer& child, std::span<const Extent> /*buffers*/) {
  if (child.from != nullptr) {
    std::memmove(child.to, child.from, child.bytes);
  } else {
    std::memset(child.to, child.value, child.bytes);
  }
  return {};
}

/// Depth first, since a grid has not ended until its children have. A chain of tail launches may be
/// of any length, so this does not recurse.
void run_descendants(std::vector<Child> children, std::span<const Extent> buffers) {
  std::vector<Child> stack;
  while (!children.empty() || !stack.empty()) {
    std::move(children.rbegin(), children.rend(), std::back_inserter(stack));
    const Child next = std::move(stack.back());
    stack.pop_back();
    children = std::visit([&](const auto& child) { return run_child(child, buffers); }, next);
  }
}

}  // namespace

OnOneCore::OnOneCore() {
  ++one_core_scopes;
}

OnOneCore::~OnOneCore() {
  --one_core_scopes;
}

void launch(KernelHandle kernel, Shape grid, Shape block, std::size_t dynamic_shared_bytes,
            void** arguments, std::span<const Extent> buffers) {
  check_launch(*kernel.kernel, grid, block, dynamic_shared_bytes);
  run_descendants(run_grid(kernel, grid, block, dynamic_shared_bytes, arguments, buffers), buffers);
}

}  // namespace kp::cpu
