#include "runtime/tuning/chooser.hpp"

#include <algorithm>
#include <cmath>

#include "core/target_choice.hpp"
#include "runtime/module_state.hpp"
#include "runtime/pack_state.hpp"
#include "system/log.hpp"

namespace kp::detail {
namespace {

/// Why a variant does not take a size.
enum class SizeMisfit { none, multiple, too_large, grid, clusters };

Dim3 grid_for(const Variant& variant, Dim3 size) {
  const auto count = [](std::int64_t extent, std::int64_t tile, std::int64_t cluster) {
    if (tile == whole_axis) {
      return cluster;
    }
    return extent <= tile ? std::min<std::int64_t>(extent, 1) : (extent - 1) / tile + 1;
  };
  const Dim3 tile = variant.tile.value_or(variant.block);
  const Dim3 cluster = variant.cluster.value_or(Dim3());
  return {count(size.x, tile.x, cluster.x), count(size.y, tile.y, cluster.y),
          count(size.z, tile.z, cluster.z)};
}

bool is_multiple(Dim3 shape, Dim3 unit) {
  return is_same_shape(unit, {}) ||
         (shape.x % unit.x == 0 && shape.y % unit.y == 0 && shape.z % unit.z == 0);
}

bool exceeds(Dim3 shape, Dim3 largest) {
  return shape.x > largest.x || shape.y > largest.y || shape.z > largest.z;
}

SizeMisfit misfit_of(const Variant& variant, Dim3 size) {
  if (!is_multiple(size, variant.size_multiple)) {
    return SizeMisfit::multiple;
  }
  if (exceeds(size, variant.max_size)) {
    return SizeMisfit::too_large;
  }
  const Dim3 grid = grid_for(variant, size);
  if (exceeds(grid, largest_grid)) {
    return SizeMisfit::grid;
  }
  return is_multiple(grid, variant.cluster.value_or(Dim3())) ? SizeMisfit::none
                                                             : SizeMisfit::clusters;
}

std::string explain_misfit(const Variant& variant, Dim3 size) {
  const std::string grid = extents_text(grid_for(variant, size));
  switch (misfit_of(variant, size)) {
    case SizeMisfit::multiple:
      return formatted("It takes only multiples of {}.", extents_text(variant.size_multiple));
    case SizeMisfit::too_large:
      return formatted("It takes sizes up to {}.", extents_text(variant.max_size, whole_axis));
    case SizeMisfit::grid:
      return formatted("Its grid of {} is past the limit of {}.", grid, shape_text(largest_grid));
    case SizeMisfit::clusters:
      return formatted("Its grid of {} is no whole number of clusters of {}.", grid,
                       extents_text(variant.cluster.value_or(Dim3())));
    case SizeMisfit::none:
      break;
  }
  return "";
}

LaunchConfig config_of(const Variant& variant, Dim3 grid) {
  return {.grid = grid,
          .block = variant.block,
          .shared_bytes = variant.shared_bytes,
          .cluster = has_cluster(variant) ? variant.cluster : std::nullopt};
}

std::array<double, 3> logarithms_of(Dim3 size) {
  const auto logarithm = [](std::int64_t extent) {
    return extent > 1 ? std::log2(static_cast<double>(extent)) : 0.0;
  };
  return {logarithm(size.x), logarithm(size.y), logarithm(size.z)};
}

/// Whether an error in loading a variant says that it is not for this device. Damage, or a lack of
/// memory, must not quietly choose another.
bool rules_variant_out(const Error& error) {
  return error.kind() == ErrorKind::not_found || error.kind() == ErrorKind::unsupported ||
         error.kind() == ErrorKind::invalid_argument;
}

}  // namespace

void check_size(std::string_view kernel, Dim3 size) {
  if (std::ranges::min(extents_of(size)) < 0) {
    fail(ErrorKind::invalid_argument, "Cannot launch {} with a size of {}: it is negative.", kernel,
         extents_text(size));
  }
}

VariantChooser::VariantChooser(Pack pack, VariantList list, Device device)
    : pack_(std::move(pack)),
      list_(std::move(list)),
      device_(device),
      loaded_(list_.variants.size()) {
  std::vector<std::string> obstacles;
  for (std::size_t i = 0; i < loaded_.size(); ++i) {
    const Loaded& variant = loaded(i);
    if (variant.kernel) {
      default_kernel_ = variant.kernel.get();
      read_tuned_sizes();
      return;
    }
    obstacles.push_back(formatted("{}: {}", list_.variants[i].name, variant.obstacle));
  }
  fail(ErrorKind::unsupported, "No variant of {} runs on {}.\n  {}", list_.kernel, device.id(),
       join(obstacles, "\n  "));
}

void VariantChooser::read_tuned_sizes() {
  std::vector<Winner> winners = read_winners(*PackState::of(pack_).archive(), list_);
  const std::string name = printable(device_.name());
  std::erase_if(winners, [&](const Winner& winner) {
    return winner.device_name != name || winner.device_target != device_.target();
  });
  report_outdated(pack_.name(), list_, winners);

  for (const Winner& winner : winners) {
    const auto variant = std::ranges::find(list_.variants, winner.variant, &Variant::name);
    if (!winner.is_outdated && variant != list_.variants.end()) {
      const auto index = static_cast<std::size_t>(variant - list_.variants.begin());
      tuned_sizes_.push_back({winner, index, logarithms_of(winner.size)});
    }
  }
}

std::string VariantChooser::code_digest() const {
  return variants_digest(*PackState::of(pack_).archive(), list_, device_.target());
}

Kernel VariantChooser::kernel(std::size_t variant) const {
  const Variant& chosen = list_.variants[variant];
  return pack_.module(list_.module_of(chosen)).kernel(list_.kernel_of(chosen), device_);
}

std::shared_ptr<const LoadedKernel> VariantChooser::load(const Variant& variant) const {
  const std::string module_name = list_.module_of(variant);
  if (has_cluster(variant) && !has_clusters(device_.target())) {
    fail(ErrorKind::unsupported, "Its cluster needs a GPU of sm_90 or later.");
  }
  if (pack_.targets(module_name).empty()) {
    fail(ErrorKind::not_found, "Its cluster needs code for sm_90 or later, and {} has none.",
         pack_.name());
  }

  auto kernel =
      ModuleState::of(pack_.module(module_name)).kernel(list_.kernel_of(variant), device_);
  kernel->require_runnable(config_of(variant, variant.cluster.value_or(Dim3())));
  return kernel;
}

auto VariantChooser::loaded(std::size_t variant) const -> const Loaded& {
  Loaded& state = loaded_[variant];
  if (state.is_known.load(std::memory_order_acquire)) {
    return state;
  }

  const std::scoped_lock lock(mutex_);
  if (!state.is_known) {
    try {
      state.kernel = load(list_.variants[variant]);
    } catch (const Error& error) {
      if (!rules_variant_out(error)) {
        throw;
      }
      state.obstacle = error.what();
      log_at(LogLevel::info, "{}: passing over the variant {} on {}. {}", list_.kernel,
             list_.variants[variant].name, device_.id(), state.obstacle);
    }
    state.is_known = true;
  }
  return state;
}

bool VariantChooser::can_launch(std::size_t variant, Dim3 size) const {
  return misfit_of(list_.variants[variant], size) == SizeMisfit::none && loaded(variant).kernel;
}

std::string VariantChooser::obstacle(std::size_t variant, Dim3 size) const {
  const Loaded& state = loaded(variant);
  return state.kernel ? explain_misfit(list_.variants[variant], size) : state.obstacle;
}

/// Sizes are as far apart as the product, over the axes, of the larger extent by the smaller.
auto VariantChooser::nearest_tuned_size(Dim3 size) const -> const TunedSize* {
  // They are in rising order, so with this margin the smaller wins a tie, however it is rounded.
  constexpr double margin = 1e-12;
  if (tuned_sizes_.empty()) {
    return nullptr;
  }

  const std::array<double, 3> wanted = logarithms_of(size);
  const auto nearest_that = [&](const auto& qualifies) {
    const TunedSize* nearest = nullptr;
    double least = INFINITY;
    for (const TunedSize& tuned : tuned_sizes_) {
      const auto [x, y, z] = tuned.logarithms;
      const double distance =
          std::abs(x - wanted[0]) + std::abs(y - wanted[1]) + std::abs(z - wanted[2]);
      if (distance < least - margin && qualifies(tuned)) {
        nearest = &tuned;
        least = distance;
      }
    }
    return nearest;
  };

  // Asking a variant loads it, so the nearest of all is asked first.
  const auto takes_size = [&](const TunedSize& tuned) { return can_launch(tuned.variant, size); };
  const TunedSize* nearest = nearest_that([](const TunedSize&) { return true; });
  return takes_size(*nearest) ? nearest : nearest_that(takes_size);
}

std::size_t VariantChooser::default_for(Dim3 size) const {
  for (std::size_t i = 0; i < list_.variants.size(); ++i) {
    if (can_launch(i, size)) {
      return i;
    }
  }

  std::string reasons;
  for (std::size_t i = 0; i < list_.variants.size(); ++i) {
    reasons += formatted("\n  {}: {}", list_.variants[i].name, obstacle(i, size));
  }
  fail(ErrorKind::invalid_argument, "No variant of {} takes a size of {} on {}.{}", list_.kernel,
       extents_text(size), device_.id(), reasons);
}

SizePlan VariantChooser::plan_of(std::size_t variant, Dim3 size) const {
  const Dim3 grid = grid_for(list_.variants[variant], size);
  return {.size = size,
          .kernel = loaded(variant).kernel.get(),
          .variant = variant,
          .is_empty = std::ranges::min(extents_of(grid)) == 0,
          .config = config_of(list_.variants[variant], grid)};
}

SizePlan VariantChooser::plan(Dim3 size) const {
  check_size(list_.kernel, size);
  const TunedSize* tuned = nearest_tuned_size(size);
  SizePlan plan = plan_of(tuned != nullptr ? tuned->variant : default_for(size), size);
  if (tuned != nullptr) {
    plan.winner = &tuned->winner;
  }
  keep(plan);
  return plan;
}

void VariantChooser::keep(const SizePlan& plan) const {
  if (is_full_) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (is_full_ || kept_plan(plan.size) != nullptr) {
    return;
  }

  std::size_t slot = first_slot(plan.size);
  while (slots_[slot] != nullptr) {
    slot = (slot + 1) % slots_.size();
  }
  slots_[slot].store(&plans_.emplace_back(plan), std::memory_order_release);
  is_full_ = plans_.size() == most_plans;
}

}  // namespace kp::detail
