#include <algorithm>

#include "core/members.hpp"
#include "core/target_choice.hpp"
#include "frameworks/host_library.hpp"
#include "frameworks/lookup.hpp"
#include "frameworks/matching.hpp"
#include "frameworks/packed_values.hpp"
#include "frameworks/warp_forms.hpp"
#include "kernelpack/warp.hpp"
#include "runtime/pack_state.hpp"
#include "runtime/value_shapes.hpp"
#include "system/text.hpp"

namespace kp {
namespace frameworks {
namespace {

std::optional<int> overload_cost(const Parameter& parameters, std::span<const Value> arguments) {
  std::optional<int> total;
  if (arguments.size() == parameters.members.size()) {
    total = 0;
  }
  for (std::size_t i = 0; total && i < arguments.size(); ++i) {
    const auto cost = conversions_needed(parameters.members[i], arguments[i]);
    total = cost ? std::optional(*total + *cost) : std::nullopt;
  }
  return total;
}

/// Refuses what would quietly run a kernel without the clusters that it asks for.
void check_clusters(const WarpDescription& kernel, const WarpBounds& bounds, const Module& module,
                    Device device) {
  if (kernel.cluster == 1 || !has_clusters(device.target())) {
    return;
  }
  if (const Target built = module.image(device).target; !has_clusters(built)) {
    fail(ErrorKind::unsupported,
         "{} has a cluster_dim of {}, which its code for {} lacks. Rebuild with --target {}.",
         kernel.name, kernel.cluster, built.name(), device.target().name());
  }
  if (bounds.block_count() % kernel.cluster != 0) {
    fail(ErrorKind::invalid_argument,
         "{} has a cluster_dim of {}, but this dim makes {}. Pad it to whole clusters.",
         kernel.name, kernel.cluster, counted(bounds.block_count(), "block"));
  }
}

}  // namespace
}  // namespace frameworks

class WarpKernel::State {
  using Description = frameworks::WarpDescription;
  using PackedValues = frameworks::PackedValues;

 public:
  State(Module module, std::string_view name, Device device)
      : module_(std::move(module)), device_(device) {
    using namespace frameworks;
    for (const KernelInfo* kernel : described_kernels(module_, name, device, warp_attribute)) {
      overloads_.push_back(describe_warp_kernel(*kernel));
    }
    if (overloads_.empty()) {
      fail_not_described(module_, name, device, "Warp");
    }
    const std::vector<std::string> all = declarations();
    std::erase_if(overloads_,
                  [&](const auto& overload) { return !names_overload(name, overload); });
    if (overloads_.empty()) {
      fail(ErrorKind::not_found, "There is no overload {}. There is {}.", name, enumerate(all));
    }
    if (overloads_.front().native) {
      library_.emplace(module_.image(Target::host_cpu()));
    } else {
      module_.image(device);
    }
  }

  Device device() const { return device_; }
  const std::vector<Description>& overloads() const { return overloads_; }

  std::vector<std::string> declarations() const {
    std::vector<std::string> declared;
    declared.reserve(overloads_.size());
    for (const Description& overload : overloads_) {
      declared.push_back(declaration_of(overload.name, overload.parameters));
    }
    return declared;
  }

  void launch(const detail::WarpLaunchView& config, std::span<const Value> arguments,
              const std::vector<Value>* adjoints) const {
    const Description& kernel = choose_overload(arguments);
    if (adjoints != nullptr && !kernel.backward) {
      fail(ErrorKind::unsupported,
           "{} has no backward kernel. Build it again with Warp's enable_backward.", kernel.name);
    }
    const frameworks::WarpBounds bounds(kernel, config);
    PackedValues encoded(kernel.name, kernel.parameters, arguments, device_,
                         PackedValues::ArrayLayout::warp);
    std::optional<PackedValues> encoded_adjoints;
    if (adjoints != nullptr) {
      encoded_adjoints.emplace(kernel.name, kernel.parameters, *adjoints, device_,
                               PackedValues::ArrayLayout::warp, PackedValues::Role::adjoint);
      link_member_gradients(kernel.name, kernel.parameters, encoded, *encoded_adjoints);
    }
    if (!bounds.empty()) {
      frameworks::check_clusters(kernel, bounds, module_, device_);
      run(kernel, bounds, config.stream,
          {encoded.bytes(), encoded_adjoints ? encoded_adjoints->bytes() : nullptr});
    }
  }

 private:
  const Description& choose_overload(std::span<const Value> arguments) const {
    if (overloads_.size() == 1) {
      return overloads_.front();
    }
    const Description* best = nullptr;
    int lowest = 0;
    bool tied = false;
    for (const Description& overload : overloads_) {
      const auto cost = frameworks::overload_cost(overload.parameters, arguments);
      if (cost && (best == nullptr || *cost <= lowest)) {
        tied = best != nullptr && *cost == lowest;
        best = &overload;
        lowest = *cost;
      }
    }
    if (best == nullptr || tied) {
      std::vector<std::string> given;
      std::ranges::transform(arguments, std::back_inserter(given), describe_value);
      fail(ErrorKind::invalid_argument, "{} overload of {} takes {}. {} {}.",
           tied ? "More than one" : "No", overloads_.front().name, enumerate(given),
           tied ? "Ask by name for" : "The pack has",
           enumerate(declarations(), tied ? "or" : "and"));
    }
    return *best;
  }

  void run(const Description& kernel, const frameworks::WarpBounds& bounds,
           const std::optional<Stream>& stream, frameworks::WarpArguments arguments) const {
    const frameworks::WarpEntry& entry =
        arguments.adjoints != nullptr ? *kernel.backward : kernel.forward;
    if (library_) {
      library_->call(entry.symbol, bounds.bytes().data, arguments.values, arguments.adjoints);
    } else {
      frameworks::launch_quickest_form(module_, device_, kernel, entry, bounds, arguments, stream);
    }
  }

  Module module_;
  Device device_;
  std::vector<Description> overloads_;
  std::optional<frameworks::HostLibrary> library_;
};

WarpKernel::WarpKernel(const Pack& pack, std::string_view name, Device device) {
  const auto [module, local_name] = detail::PackState::of(pack).locate_kernel(name);
  state_ = std::make_shared<State>(module, local_name, device);
}

WarpKernel::WarpKernel(const Module& module, std::string_view name, Device device)
    : state_(std::make_shared<State>(module, name, device)) {}

Device WarpKernel::device() const {
  return state_->device();
}

std::vector<std::string> WarpKernel::declarations() const {
  return state_->declarations();
}

std::vector<std::string> WarpKernel::runtime_objects() const {
  return state_->overloads().front().objects;
}

void WarpKernel::launch_with(const WarpLaunch& config, std::span<const Value> arguments) const {
  detail::WarpLaunchView::of(config).launch(*this, arguments);
}

void WarpKernel::backward(const WarpLaunch& config, const std::vector<Value>& arguments,
                          const std::vector<Value>& adjoints) const {
  detail::WarpLaunchView::of(config).launch(*this, arguments, &adjoints);
}

void detail::WarpLaunchView::launch(const WarpKernel& kernel, std::span<const Value> arguments,
                                    const std::vector<Value>* adjoints) const {
  kernel.state_->launch(*this, arguments, adjoints);
}

}  // namespace kp
