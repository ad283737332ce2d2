#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace kp {

/// What code is built for: `sm_90`, `sm_90a`, `sm_100f`, `compute_80`, `cpu` or `cpu_aarch64`.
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

  /// The same as `cpu()`.
  constexpr Target() = default;

  /// `architecture` is the compute capability times ten: 90 for an H100.
  constexpr Target(Kind kind, int architecture, Features features = Features::portable)
      : kind_(kind), architecture_(architecture), features_(features) {}

  /// `cpu`: x86-64 processors, on whichever machine it is said.
  static constexpr Target cpu() { return {}; }

  /// `cpu_aarch64`: 64-bit Arm processors.
  static constexpr Target cpu_aarch64() { return Target(Processor::aarch64); }

  /// That one of the two which `Device::cpu()` runs in this program.
  static constexpr Target host_cpu() {
#ifdef __aarch64__
    return cpu_aarch64();
#else
    return cpu();
#endif
  }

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
  enum class Processor { x86_64, aarch64 };

  constexpr explicit Target(Processor processor) : processor_(processor) {}

  Kind kind_ = Kind::cpu;
  int architecture_ = 0;
  Features features_ = Features::portable;
  Processor processor_ = Processor::x86_64;
};

}  // namespace kp
