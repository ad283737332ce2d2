#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace kp {

/// What code is built for: `sm_90`, `sm_90a`, `sm_100f`, `compute_80` or `cpu`.
class Target {
 public:
  enum class Kind {
    cpu,    ///< A shared object that picks its instruction set at load.
    cubin,  ///< `sm_*`: machine code for one GPU generation.
    ptx,    ///< `compute_*`: text that the driver compiles at load.
  };

  /// Which GPUs may run the code, from the widest choice to the narrowest.
  enum class Features {
    portable,
    family,        ///< The `f` suffix.
    architecture,  ///< The `a` suffix.
  };

  /// The CPU target.
  constexpr Target() = default;

  /// `architecture` is the compute capability times ten: 90 for an H100.
  constexpr Target(Kind kind, int architecture, Features features = Features::portable)
      : kind_(kind), architecture_(architecture), features_(features) {}

  static constexpr Target cpu() { return {}; }

  /// Reads one target's name. Throws if it is not of a form above.
  static Target parse(std::string_view name);

  /// Reads a comma-separated list and drops repeats. `native` stands for this machine's GPUs.
  static std::vector<Target> parse_list(std::string_view names);

  constexpr Kind kind() const { return kind_; }
  constexpr int architecture() const { return architecture_; }
  constexpr Features features() const { return features_; }
  constexpr bool is_gpu() const { return kind_ != Kind::cpu; }
  std::string name() const;

  /// Whether NVIDIA's compatibility rules let code for this target run on a device whose own
  /// target is `device`.
  bool runs_on(Target device) const;

  friend constexpr auto operator<=>(const Target&, const Target&) = default;

 private:
  Kind kind_ = Kind::cpu;
  int architecture_ = 0;
  Features features_ = Features::portable;
};

}  // namespace kp
