#include "kernelpack/target.hpp"

#include <algorithm>
#include <tuple>

#include "core/target_choice.hpp"
#include "system/text.hpp"

namespace kp {
namespace {

/// The GPUs of one major version form a family, but for 10.1, which later became 11.0.
int family_of(int architecture) {
  return architecture == 101 ? 11 : architecture / 10;
}

}  // namespace

Target Target::parse(std::string_view name) {
  for (const Target processor : {cpu(), cpu_aarch64()}) {
    if (name == processor.name()) {
      return processor;
    }
  }

  const Kind kind = name.starts_with("sm_") ? Kind::cubin : Kind::ptx;
  const Features features = name.ends_with('a')   ? Features::architecture
                            : name.ends_with('f') ? Features::family
                                                  : Features::portable;
  std::string_view digits = name.substr(name.find('_') + 1);
  digits.remove_suffix(features == Features::portable ? 0 : 1);

  const int architecture = parse_number<int>(digits).value_or(0);
  const int oldest = features == Features::family         ? 100
                     : features == Features::architecture ? 90
                                                          : 30;
  const Target target(kind, architecture, features);
  if (architecture < oldest || architecture > 999 || target.name() != name) {
    fail(ErrorKind::invalid_argument,
         "Unknown target '{}'. Targets look like sm_90, sm_90a, sm_100f, compute_80, cpu, "
         "cpu_aarch64 or native.",
         name);
  }
  return target;
}

std::string Target::name() const {
  if (!is_gpu()) {
    return processor_ == Processor::aarch64 ? "cpu_aarch64" : "cpu";
  }
  const char* suffix = features_ == Features::architecture ? "a"
                       : features_ == Features::family     ? "f"
                                                           : "";
  return formatted("{}_{}{}", kind_ == Kind::cubin ? "sm" : "compute", architecture_, suffix);
}

bool Target::runs_on(Target device) const {
  if (!is_gpu() || !device.is_gpu()) {
    return *this == device;
  }
  if (features_ == Features::architecture) {
    return architecture_ == device.architecture_;
  }
  const bool any_later_gpu = kind_ == Kind::ptx && features_ == Features::portable;
  return architecture_ <= device.architecture_ &&
         (any_later_gpu || family_of(architecture_) == family_of(device.architecture_));
}

std::vector<Target> best_targets(std::span<const Target> available, Target device) {
  std::vector<Target> fitting;
  std::ranges::copy_if(available, std::back_inserter(fitting),
                       [&](Target target) { return target.runs_on(device); });
  std::ranges::sort(fitting, std::greater(), [](Target target) {
    return std::tuple(target.kind() == Target::Kind::cubin, target.architecture(),
                      target.features());
  });
  return fitting;
}

Target with_kind(Target target, Target::Kind kind) {
  return {kind, target.architecture(), target.features()};
}

bool has_clusters(Target target) {
  return target.architecture() >= first_with_clusters;
}

CodeType loadable_type(Target target) {
  if (!target.is_gpu()) {
    return CodeType::shared_object;
  }
  return target.kind() == Target::Kind::cubin ? CodeType::cubin : CodeType::ptx;
}

std::vector<std::string> names_of(std::span<const Target> targets) {
  std::vector<std::string> names;
  std::ranges::transform(targets, std::back_inserter(names), &Target::name);
  return names;
}

}  // namespace kp
