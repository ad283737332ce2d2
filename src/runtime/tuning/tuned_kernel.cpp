#include "runtime/pack_state.hpp"
#include "runtime/tuning/chooser.hpp"

namespace kp {

using detail::SizePlan;
using detail::VariantChooser;

namespace {

/// The usual launch needs none of this, and so no frame of its own on the stack.
[[gnu::noinline]] void plan_and_launch(const VariantChooser& chooser, const SizePlan* kept,
                                       const TunedLaunch& launch,
                                       std::span<const Argument> arguments) {
  SizePlan plan = kept != nullptr ? *kept : chooser.plan(launch.size);
  if (!plan.is_empty) {
    plan.config.stream = launch.stream;
    plan.kernel->launch(plan.config, arguments);
  }
}

}  // namespace

TunedKernel Pack::tuned_kernel(std::string_view name, Device device) const {
  return VariantChooser::make(*this, find_variant_list(*state_->archive(), name), device);
}

TunedKernel::TunedKernel(std::shared_ptr<const VariantChooser> chooser)
    : chooser_(std::move(chooser)) {}

const std::string& TunedKernel::name() const {
  return chooser_->list().kernel;
}

Device TunedKernel::device() const {
  return chooser_->device();
}

const KernelInfo& TunedKernel::info() const {
  return chooser_->info();
}

const std::vector<Variant>& TunedKernel::variants() const {
  return chooser_->list().variants;
}

VariantChoice TunedKernel::choice(Dim3 size) const {
  const SizePlan* kept = chooser_->kept_plan(size);
  const SizePlan plan = kept != nullptr ? *kept : chooser_->plan(size);
  return {.index = plan.variant,
          .tuned_size = plan.winner != nullptr ? std::optional(plan.winner->size) : std::nullopt,
          .kernel = chooser_->kernel(plan.variant),
          .config = plan.config};
}

void TunedKernel::launch_with(const TunedLaunch& launch,
                              std::span<const Argument> arguments) const {
  const SizePlan* kept = chooser_->kept_plan(launch.size);
  // The CPU's streams are all its default one.
  const bool has_default_stream = !launch.stream || (launch.stream->handle() == nullptr &&
                                                     launch.stream->device() == chooser_->device());
  if (kept != nullptr && !kept->is_empty && has_default_stream) [[likely]] {
    kept->kernel->launch(kept->config, arguments);
  } else {
    plan_and_launch(*chooser_, kept, launch, arguments);
  }
}

}  // namespace kp
