#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <mutex>

#include "kernelpack/tuning.hpp"
#include "pack/winners.hpp"
#include "runtime/loaded.hpp"
#include "runtime/shapes.hpp"

namespace kp::detail {

/// What to launch for one size.
struct SizePlan {
  Dim3 size;
  const LoadedKernel* kernel = nullptr;
  std::size_t variant = 0;
  bool is_empty = false;
  LaunchConfig config;
  const Winner* winner = nullptr;  ///< Null for the default.
};

/// Throws if an extent is negative.
void check_size(std::string_view kernel, Dim3 size);

/// What the copies of a TunedKernel share. It keeps the plans of the first 4,096 sizes, so
/// that a launch finds its own with no lock, and works out any other each time.
class VariantChooser {
 public:
  /// Throws if the device can run no variant.
  VariantChooser(Pack pack, VariantList list, Device device);

  static TunedKernel make(Pack pack, VariantList list, Device device) {
    return TunedKernel(std::make_shared<VariantChooser>(std::move(pack), std::move(list), device));
  }
  static const VariantChooser& of(const TunedKernel& kernel) { return *kernel.chooser_; }

  const VariantList& list() const { return list_; }
  Device device() const { return device_; }
  const LoadedKernel& default_kernel() const { return *default_kernel_; }
  const KernelInfo& info() const { return default_kernel_->info(); }
  Kernel kernel(std::size_t variant) const;
  std::string code_digest() const;

  /// Null if the size has no plan yet. This never waits.
  const SizePlan* kept_plan(Dim3 size) const {
    for (std::size_t slot = first_slot(size);; slot = (slot + 1) % slots_.size()) {
      const SizePlan* kept = slots_[slot].load(std::memory_order_acquire);
      if (kept == nullptr || is_same_shape(kept->size, size)) {
        return kept;
      }
    }
  }

  /// Chooses a variant, which may load it, and keeps the plan if there is room.
  SizePlan plan(Dim3 size) const;

  /// Why a variant cannot be launched for that size. Empty if it can.
  std::string obstacle(std::size_t variant, Dim3 size) const;
  /// For a variant that has no obstacle.
  SizePlan plan_of(std::size_t variant, Dim3 size) const;

 private:
  static constexpr unsigned slot_bits = 13;
  /// Half of the slots stay free, so that a search ends soon.
  static constexpr std::size_t most_plans = 1 << (slot_bits - 1);

  /// A variant on this device.
  struct Loaded {
    std::atomic<bool> is_known = false;
    std::shared_ptr<const LoadedKernel> kernel;
    std::string obstacle;  ///< Why there is no kernel.
  };

  struct TunedSize {
    Winner winner;
    std::size_t variant = 0;
    std::array<double, 3> logarithms{};
  };

  /// Multiplicative hashing, whose high bits spread powers of two as well as other sizes.
  static std::size_t first_slot(Dim3 size) {
    const std::uint64_t hash = static_cast<std::uint64_t>(size.x) * 0x9e3779b97f4a7c15 +
                               static_cast<std::uint64_t>(size.y) * 0xc2b2ae3d27d4eb4f +
                               static_cast<std::uint64_t>(size.z) * 0x165667b19e3779f9;
    return hash >> (64 - slot_bits);
  }

  void read_tuned_sizes();
  std::shared_ptr<const LoadedKernel> load(const Variant& variant) const;
  const Loaded& loaded(std::size_t variant) const;
  bool can_launch(std::size_t variant, Dim3 size) const;
  const TunedSize* nearest_tuned_size(Dim3 size) const;
  std::size_t default_for(Dim3 size) const;
  void keep(const SizePlan& plan) const;

  const Pack pack_;
  const VariantList list_;
  const Device device_;
  const LoadedKernel* default_kernel_ = nullptr;
  std::vector<TunedSize> tuned_sizes_;

  mutable std::mutex mutex_;
  mutable std::vector<Loaded> loaded_;
  mutable std::deque<SizePlan> plans_;
  mutable std::atomic<bool> is_full_ = false;
  /// Each is set once, to one of `plans_`.
  mutable std::array<std::atomic<const SizePlan*>, 1 << slot_bits> slots_{};
};

}  // namespace kp::detail
