// What choosing a variant adds to the shortest launch there is: one block, of a kernel that does
// next to nothing. The peer is the same variant as a plain kernel, with its grid made beforehand.

#include <string>

#include "kernelpack/runtime.hpp"
#include "system/file.hpp"
#include "system/text.hpp"
#include "timing.hpp"

namespace kp::bench {
namespace {

constexpr int elements = 32;
/// Few enough that a GPU's queue never fills, so this is the host's time.
constexpr std::size_t batch = 512;
constexpr int rounds = 1001;

class ChoiceCost {
 public:
  /// Tunes `file` at eight sizes. Their second extent bears only on the choice.
  ChoiceCost(const fs::path& file, Device device)
      : device_(device),
        file_(file),
        x_(device, std::vector(elements, 1.F)),
        y_(device, std::vector(elements, 1.F)) {
    for (int width = 1; width <= 128; width *= 2) {
      tune(file, "saxpy", device, {{elements, width}}, elements, 2.F, x_, y_);
    }
  }

  /// Launches go round `count` sizes, from `first` on, after each smaller size has been seen once.
  void compare_for(const char* what, int first, int count, const std::optional<Stream>& stream) {
    const TunedKernel tuned = Pack::open(file_).tuned_kernel("saxpy", device_);
    for (int width = 1; width < first; ++width) {
      tuned.choice({elements, width});
    }

    std::vector<TunedLaunch> launches;
    std::vector<VariantChoice> choices;
    for (int width = first; width < first + count; ++width) {
      launches.push_back({{elements, width}, stream});
      choices.push_back(tuned.choice({elements, width}));
      choices.back().config.stream = stream;
    }

    const auto by_size = [&](std::size_t i) { tuned.launch(launches[i], elements, 2.F, x_, y_); };
    const auto by_grid = [&](std::size_t i) {
      choices[i].kernel.launch(choices[i].config, elements, 2.F, x_, y_);
    };
    compare(formatted("{}, C++: {}", device_.id(), what).c_str(), rounds,
            per_launch(by_size, count), "a plain launch", per_launch(by_grid, count));
  }

 private:
  /// `count` is a power of two.
  template <class Launch>
  Trial per_launch(Launch launch, std::size_t count) const {
    return [this, launch, count] {
      device_.synchronize();
      const auto launch_batch = [&] {
        for (std::size_t i = 0; i < batch; ++i) {
          launch(i & (count - 1));
        }
      };
      return seconds_for(launch_batch) / batch;
    };
  }

  Device device_;
  fs::path file_;
  const Buffer<float> x_;
  Buffer<float> y_;
};

void compare_choices(const fs::path& built, Device device) {
  const TemporaryFolder scratch;
  const fs::path file = scratch.path() / built.filename();
  fs::copy_file(built, file);

  ChoiceCost cost(file, device);
  cost.compare_for("one size", 1, 1, {});
  cost.compare_for("one size, on a stream", 1, 1, Stream(device));
  cost.compare_for("64 sizes in turn", 1, 64, {});
  cost.compare_for("after 20,000 other sizes", 20'001, 64, {});
}

}  // namespace
}  // namespace kp::bench

int main(int /*count*/, char** words) {
  const auto pack = kp::fs::path(words[0]).parent_path() / "tuned_saxpy.kpk";
  kp::bench::compare_choices(pack, kp::Device::cpu());

  const kp::Device best = kp::Device::best(kp::Pack::open(pack));
  if (best.is_gpu()) {
    kp::bench::compare_choices(pack, best);
  } else {
    std::puts("GPU: skipped, for want of one");
  }
}
