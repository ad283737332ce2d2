#pragma once

// Kernels with variants: launching the best one, and finding out which that is. Neither needs a
// compiler. docs/tuning.md has the rules.

#include <array>
#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/pack.hpp"
#include "kernelpack/variant.hpp"

namespace kp {

namespace detail {
class VariantChooser;
}

/// A launch by the size of the problem. The variant's grid, block and cluster follow from it.
struct TunedLaunch {
  Dim3 size;
  /// By default, the device's default stream.
  std::optional<Stream> stream;
};

/// What a tuned kernel does for one size.
struct VariantChoice {
  std::size_t index = 0;  ///< In `TunedKernel::variants`.
  /// The nearest tuned size, whose winner this is. Absent if the variant is the default.
  std::optional<Dim3> tuned_size;
  Kernel kernel;
  /// It has no stream. If the size is empty, an extent of its grid is 0.
  LaunchConfig config;
};

/// Two numbers agree if `|number - default's| <= absolute + relative * |default's|`. An absent
/// `relative` is that of their type. An absent `absolute` is `relative` times the median magnitude
/// in the default's array, which allows for sums whose terms cancel.
struct Tolerance {
  std::optional<double> relative;
  std::optional<double> absolute;
};

struct TuningOptions {
  /// By floating-point type; the one for `ScalarType::none` is for those that have none of their
  /// own. Integers and structs must be equal.
  std::map<ScalarType, Tolerance> tolerances;
  /// The names of parameters whose arrays may differ between variants, as a workspace does.
  std::vector<std::string> scratch;
  /// Arrays that the kernel writes by way of a pointer in memory or a bare address.
  /// They are put back and compared as its arguments are.
  std::vector<Argument> also_written;
  /// How many times the variants take turns. The median counts.
  unsigned rounds = 9;
};

struct VariantTime {
  std::string variant;
  /// Of one launch. Absent if the variant could not be launched, for the `reason` given.
  std::optional<double> microseconds;
  std::string reason;
};

/// The times of a kernel's variants, which gave the same results, on one device and for one size.
struct Tuning {
  std::string kernel;  ///< "MODULE/KERNEL".
  std::string device_name;
  Target device_target;
  Dim3 size;
  std::string code_digest;  ///< Stands for the variants and the code that were timed.
  std::vector<VariantTime> times;
  std::size_t winner = 0;  ///< In `times`.

  /// Replaces a pack atomically with one that has the winner, in place of any older one for that
  /// device and size. A `Pack` that is open stays as it was. Throws if the pack is signed, or has
  /// other code than was timed.
  void store(const std::filesystem::path& pack) const;
};

/// A kernel's variants on one device, from `Pack::tuned_kernel`. Copies refer to the same kernel,
/// and any thread may use it. A variant's code is loaded when it is first needed.
class TunedKernel {
 public:
  const std::string& name() const;
  Device device() const;
  /// The default variant's. The others have the same parameters.
  const KernelInfo& info() const;
  const std::vector<Variant>& variants() const;

  /// The winner at the nearest size that was tuned on a device of this name. Failing that, the
  /// default: the first variant that this device can run. Those that do not take `size` are passed
  /// over, and it throws if none is left.
  VariantChoice choice(Dim3 size) const;

  /// Launches the variant of `choice`, as `Kernel::launch` does. An empty grid launches nothing.
  template <class... Arguments>
  void launch(const TunedLaunch& launch, Arguments&&... arguments) const {
    const std::array<Argument, sizeof...(Arguments)> described{Argument::of(arguments)...};
    launch_with(launch, described);
  }

  void launch_with(const TunedLaunch& launch, std::span<const Argument> arguments) const;

  /// Runs each variant from the same contents of the arrays, throws unless all give the default's
  /// results, and times them. The arrays are then as they were. Each that the kernel may write must
  /// tell its size, as a `Buffer` does.
  Tuning measure(const TunedLaunch& launch, std::span<const Argument> arguments,
                 const TuningOptions& options = {}) const;

 private:
  friend class detail::VariantChooser;
  explicit TunedKernel(std::shared_ptr<const detail::VariantChooser> chooser);

  std::shared_ptr<const detail::VariantChooser> chooser_;
};

/// Opens a pack, measures a kernel's variants, and stores the winner in it.
Tuning tune_with(const std::filesystem::path& pack, std::string_view kernel, Device device,
                 const TunedLaunch& launch, std::span<const Argument> arguments,
                 const TuningOptions& options = {});

template <class... Arguments>
Tuning tune(const std::filesystem::path& pack, std::string_view kernel, Device device,
            const TunedLaunch& launch, Arguments&&... arguments) {
  const std::array<Argument, sizeof...(Arguments)> described{Argument::of(arguments)...};
  return tune_with(pack, kernel, device, launch, described);
}

}  // namespace kp
