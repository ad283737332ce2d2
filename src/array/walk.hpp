#pragma once

// Turns operands into a `Plan`, and launches kernels over it.

#include <algorithm>
#include <initializer_list>
#include <span>
#include <vector>

#include "array/kernels/plan.hpp"
#include "kernelpack/array/array.hpp"
#include "kernelpack/kernel.hpp"

namespace kp::arrays {

/// About as many threads as fill a large GPU. Past this, each is given more to do.
inline constexpr Index gpu_threads_wanted = 1 << 18;

inline constexpr Index warp_size = 32;
inline constexpr Index gpu_block_threads = 256;  ///< kernels/occupancy.cuh counts on it.
/// A CPU block is one turn of a core, and this much work hides the cost of starting it.
inline constexpr Index cpu_block_elements = 16384;

/// How a block's threads are laid over a plan's rows and columns.
struct Tiling {
  Index team = 1;  ///< Threads for each row.
  Index span = 1;  ///< Columns in each segment.

  Index segments(Index columns) const { return std::max<Index>(blocks(columns, span), 1); }
};

/// The launch of a dense kernel, whose threads each take `rounds` packets.
struct DenseLaunch {
  LaunchConfig config;
  int rounds = 1;
};

/// A GPU streams best with one round. More pay where a thread has much to set up.
DenseLaunch dense_launch(const Stream& stream, Index elements, std::size_t element_size,
                         Index most_gpu_rounds = 1);

/// A way through operands that broadcast to one shape. Dimensions are reordered and merged, so that
/// most operations become a single row. Work goes to the stream of the first operand.
class Walk {
 public:
  /// For an elementwise operation, which may take the elements in any order.
  Walk(const Shape& shape, std::span<const Operand> operands);

  /// For a fold along the last axis, which becomes the columns. The operands before the first input
  /// may differ in that extent.
  static Walk along_last_axis(const Shape& shape, std::span<const Operand> operands);

  /// With a row for each element, in C order.
  static Walk by_element(const Array& array);

  const Plan<max_operands>& plan() const { return plan_; }
  const Stream& stream() const { return stream_; }
  Device device() const { return stream().device(); }
  Index size() const { return plan_.space.rows * plan_.space.columns; }

  /// Whether the operand is a single contiguous run of `type` that a dense kernel can take.
  bool is_dense(int operand, ScalarType type) const;

  /// Leaves out the first `count` columns of every row.
  void skip_columns(Index count);

  /// Launches an elementwise kernel, which takes the plan and then `arguments`.
  template <class... Arguments>
  void run(const Kernel& kernel, const Arguments&... arguments) {
    run_tiled(kernel, elementwise_tiling(), arguments...);
  }

  template <class... Arguments>
  void run_tiled(const Kernel& kernel, Tiling tiling, const Arguments&... arguments) {
    if (plan_.space.rows > 0) {
      const LaunchConfig config = lay_out(tiling);
      launch(kernel, config, plan_argument(kernel), arguments...);
    }
  }

  /// Launches any kernel, in order with the streams of all operands.
  template <class... Arguments>
  void launch(const Kernel& kernel, const LaunchConfig& config,
              const Arguments&... arguments) const {
    launch_with(kernel, config, {Argument::of(arguments)...});
  }

  /// As much of the plan as `kernel` takes in its first parameter.
  Argument plan_argument(const Kernel& kernel) const;

 private:
  enum class Columns { any_axis, last_axis, none };

  Walk(const Shape& shape, std::span<const Operand> operands, Columns columns);

  Tiling elementwise_tiling() const;
  LaunchConfig lay_out(Tiling tiling);
  void launch_with(const Kernel& kernel, LaunchConfig config,
                   std::initializer_list<Argument> arguments) const;

  Plan<max_operands> plan_{};
  int operand_count_;
  Stream stream_;
  std::vector<Array> shared_;  ///< The operands that others use too.
};

}  // namespace kp::arrays
