// Comparing and timing a kernel's variants, in place, on the caller's own arrays.
//
// Every launch starts from the arrays' first contents. Without that a kernel that accumulates would
// be timed on other numbers each time, and one that appends would run past its array's end.

#include <algorithm>
#include <cmath>

#include "runtime/backend.hpp"
#include "runtime/ordering.hpp"
#include "runtime/tuning/agreement.hpp"
#include "runtime/tuning/chooser.hpp"
#include "runtime/tuning/written_arrays.hpp"
#include "system/interruption.hpp"
#include "system/log.hpp"

namespace kp {
namespace {

using detail::SizePlan;
using detail::VariantChooser;
using detail::WrittenArray;
using HostCopy = std::vector<std::byte>;

constexpr unsigned most_rounds = 10'000;

/// A variant's turn has enough launches to last this long, within a limit.
constexpr double turn_microseconds = 1000;
constexpr double most_launches_in_turn = 32;

/// More than any GPU's L2 cache holds.
constexpr std::size_t sweep_bytes = 256 * limits::mebibyte;

/// Runs variants from the same contents of the arrays, and puts those back at the end.
class TrialRunner {
 public:
  TrialRunner(const VariantList& list, const Stream& stream, std::span<const Argument> arguments,
              std::vector<WrittenArray> arrays)
      : list_(list), stream_(stream), arguments_(arguments), arrays_(std::move(arrays)) {
    for (const WrittenArray& array : arrays_) {
      originals_.emplace_back(stream.device(), array.memory.size()).copy_from(array.memory, stream);
    }
    if (stream.device().is_gpu()) {
      sweep_.emplace(stream.device(), sweep_bytes);
    }
  }

  TrialRunner(const TrialRunner&) = delete;
  TrialRunner& operator=(const TrialRunner&) = delete;

  ~TrialRunner() {
    try {
      finish();
    } catch (const Error& error) {
      // A fault on a GPU has ended its context, and is already on its way to the caller.
      log_at(LogLevel::info, "did not put the arrays back: {}", error.what());
    }
  }

  const std::vector<WrittenArray>& arrays() const { return arrays_; }

  /// Of an array that is compared; otherwise nothing.
  HostCopy read(const WrittenArray& array) const {
    HostCopy bytes(array.is_compared ? array.memory.size() : 0);
    array.memory.slice(0, bytes.size()).read(bytes, stream_);
    stream_.synchronize();
    return bytes;
  }

  /// Gives the mean time of `launches`, in microseconds. The arrays keep the last one's results.
  double run(const SizePlan& plan, int launches) {
    check_interruption();
    try {
      return time(plan, launches);
    } catch (const Error& error) {
      fail(error.kind(), "In the variant {} of {}: {}", list_.variants[plan.variant].name,
           list_.kernel, error.what());
    }
  }

  void finish() {
    restore();
    stream_.synchronize();
  }

 private:
  void restore() {
    for (std::size_t i = 0; has_run_ && i < arrays_.size(); ++i) {
      arrays_[i].memory.copy_from(originals_[i], stream_);
    }
    has_run_ = false;
  }

  double time(const SizePlan& plan, int launches) {
    LaunchConfig config = plan.config;
    config.stream = stream_;

    std::vector<std::pair<Event, Event>> spans;
    spans.reserve(launches);
    for (int i = 0; i < launches; ++i) {
      restore();
      // This leaves no variant another's data in the cache. It also keeps the GPU behind the host,
      // so that the time between the events is the kernel's, and not that of queueing it.
      if (sweep_) {
        sweep_->fill(std::byte{0}, stream_);
      }
      has_run_ = true;
      Event start = stream_.record();
      plan.kernel->launch(config, arguments_);
      spans.emplace_back(std::move(start), stream_.record());
    }

    stream_.synchronize();
    double milliseconds = 0;
    for (const auto& [start, end] : spans) {
      milliseconds += end.milliseconds_since(start);
    }
    return 1000 * milliseconds / launches;
  }

  const VariantList& list_;
  Stream stream_;
  std::span<const Argument> arguments_;
  std::vector<WrittenArray> arrays_;
  std::vector<Memory> originals_;
  std::optional<Memory> sweep_;
  bool has_run_ = false;
};

/// Runs the first variant, and gives its results.
std::vector<HostCopy> expected_results(TrialRunner& runner, const VariantList& list,
                                       const SizePlan& first) {
  std::vector<HostCopy> results;
  for (const WrittenArray& array : runner.arrays()) {
    results.push_back(runner.read(array));
  }
  runner.run(first, 1);

  bool has_changed = false;
  for (std::size_t i = 0; i < results.size(); ++i) {
    HostCopy after = runner.read(runner.arrays()[i]);
    has_changed = has_changed || after != results[i];
    results[i] = std::move(after);
  }
  if (!has_changed) {
    warn(
        "{} changed none of its arrays, so a variant that writes too little would pass. Tune with "
        "outputs that do not hold the result yet.",
        list.kernel);
  }
  return results;
}

void require_agreement(TrialRunner& runner, const VariantList& list,
                       std::span<const SizePlan> plans, const TuningOptions& options) {
  const std::vector<HostCopy> expected = expected_results(runner, list, plans.front());
  for (const SizePlan& plan : plans.subspan(1)) {
    runner.run(plan, 1);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const WrittenArray& array = runner.arrays()[i];
      if (!array.is_compared) {
        continue;
      }
      if (const auto wrong =
              detail::find_disagreement(array.type, expected[i], runner.read(array), options)) {
        fail(ErrorKind::invalid_argument,
             "The variants of {} disagree in {}: {} is {} from {}, but {} from {}. In all, {} "
             "{} {}.",
             list.kernel, array.name, wrong->place, wrong->found, list.variants[plan.variant].name,
             wrong->expected, list.variants[plans.front().variant].name,
             counted(wrong->count, "number"), wrong->count == 1 ? "differs" : "differ",
             wrong->allowed);
      }
    }
  }
}

/// The median time of each. They take turns, and each round starts with the next, so that a clock
/// that drifts or a neighbour that wakes costs them all alike.
std::vector<double> time_in_turns(TrialRunner& runner, std::span<const SizePlan> plans,
                                  unsigned rounds) {
  std::vector<int> launches;
  for (const SizePlan& plan : plans) {
    const double wanted = std::ceil(turn_microseconds / runner.run(plan, 1));
    launches.push_back(static_cast<int>(std::clamp(wanted, 1.0, most_launches_in_turn)));
  }

  std::vector<std::vector<double>> times(plans.size());
  for (unsigned round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < plans.size(); ++turn) {
      const std::size_t i = (round + turn) % plans.size();
      times[i].push_back(runner.run(plans[i], launches[i]));
    }
  }

  std::vector<double> medians;
  for (std::vector<double>& own : times) {
    std::ranges::sort(own);
    medians.push_back((own[own.size() / 2] + own[(own.size() - 1) / 2]) / 2);
  }
  return medians;
}

}  // namespace

Tuning TunedKernel::measure(const TunedLaunch& launch, std::span<const Argument> arguments,
                            const TuningOptions& options) const {
  const VariantList& list = chooser_->list();
  const Stream stream = launch.stream.value_or(Stream::default_on(device()));
  detail::check_stream_device(stream, device(), name());
  detail::require_running(stream, "tune a kernel");
  detail::check_tolerances(options);
  if (options.rounds < 1 || options.rounds > most_rounds) {
    fail(ErrorKind::invalid_argument, "Tuning takes 1 to {} rounds, not {}.", most_rounds,
         options.rounds);
  }
  if (chooser_->plan(launch.size).is_empty) {
    fail(ErrorKind::invalid_argument, "Cannot tune {} for a size of {}: it launches nothing.",
         name(), extents_text(launch.size));
  }

  Tuning tuning{.kernel = list.full_name(),
                .device_name = device().name(),
                .device_target = device().target(),
                .size = launch.size,
                .code_digest = chooser_->code_digest()};
  std::vector<SizePlan> plans;
  for (std::size_t i = 0; i < list.variants.size(); ++i) {
    std::string reason = chooser_->obstacle(i, launch.size);
    if (reason.empty() && chooser_->plan_of(i, launch.size).is_empty) {
      reason = "Its grid is empty.";
    }
    if (reason.empty()) {
      plans.push_back(chooser_->plan_of(i, launch.size));
    }
    tuning.times.push_back({.variant = list.variants[i].name, .reason = std::move(reason)});
  }

  TrialRunner runner(
      list, stream, arguments,
      detail::find_written_arrays(chooser_->kernel(plans.front().variant), arguments, options));
  require_agreement(runner, list, plans, options);
  const std::vector<double> times = time_in_turns(runner, plans, options.rounds);
  runner.finish();

  for (std::size_t i = 0; i < plans.size(); ++i) {
    tuning.times[plans[i].variant].microseconds = times[i];
  }
  tuning.winner = plans[std::ranges::min_element(times) - times.begin()].variant;
  return tuning;
}

void Tuning::store(const fs::path& pack) const {
  const VariantTime fastest = winner < times.size() ? times[winner] : VariantTime();
  if (!fastest.microseconds) {
    fail(ErrorKind::invalid_argument, "This tuning of {} has no winner to store.", kernel);
  }
  detail::check_size(kernel, size);
  store_winner(
      pack, kernel,
      {device_name, device_target, size, fastest.variant, *fastest.microseconds, code_digest});
}

Tuning tune_with(const fs::path& pack, std::string_view kernel, Device device,
                 const TunedLaunch& launch, std::span<const Argument> arguments,
                 const TuningOptions& options) {
  require_tunable(pack);
  Tuning tuning = Pack::open(pack).tuned_kernel(kernel, device).measure(launch, arguments, options);
  tuning.store(pack);
  return tuning;
}

}  // namespace kp
