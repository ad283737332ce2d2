// Checked launches through libkernelpack.so, beside the same launches from C++. Each side describes
// its configuration and its arguments anew every time.
//
//     c_benchmark cpu|cuda|fake [ROUNDS]
//
// `fake` is the tests' driver with launches that do nothing, so only kernelpack's own work shows.
// run.py builds the packs of Warp and Numba.

#include <string>

#include "kernelpack/kernelpack.h"
#include "kernelpack/numba.hpp"
#include "kernelpack/runtime.hpp"
#include "kernelpack/warp.hpp"
#include "system/file.hpp"
#include "system/loader.hpp"
#include "system/shared_library.hpp"
#include "system/text.hpp"
#include "timing.hpp"

namespace kp::bench {
namespace {

/// Few, so that the CPU's time is the launch's and not the kernel's.
constexpr int threads = 32;

kp_error* c_error = nullptr;

void require(kp_status status) {
  if (status != KP_OK) {
    fail(ErrorKind::device, "{}", kp_error_message(c_error));
  }
}

kp_launch_config one_block(const kp_stream* stream = nullptr) {
  return {.struct_size = sizeof(kp_launch_config),
          .grid = {1, 1, 1},
          .block = {threads, 1, 1},
          .stream = stream};
}

kp_argument floats(const kp_memory* memory) {
  return kp_argument_memory(memory, KP_SCALAR_FLOAT32);
}

/// Both sides use the same memory and the same stream. The C handles last until the program ends.
class Comparison {
 public:
  Comparison(fs::path folder, std::string place, int rounds)
      : folder_(std::move(folder)), place_(std::move(place)), rounds_(rounds) {
    require(kp_device_get(device_.id().c_str(), &c_device_, &c_error));
    require(kp_memory_borrow(c_device_, x_.memory().data(), x_.memory().size(), &c_x_, &c_error));
    require(kp_memory_borrow(c_device_, y_.memory().data(), y_.memory().size(), &c_y_, &c_error));
  }

  void plain_launches() {
    const Kernel kernel = open("c_launches.kpk").kernel("saxpy", device_);
    const kp_kernel* c_kernel = load_in_c("c_launches.kpk", "saxpy");
    const auto from_c = [&](const kp_stream* stream) {
      const kp_launch_config config = one_block(stream);
      const std::array arguments{kp_argument_integer(threads), kp_argument_real(2), floats(c_x_),
                                 floats(c_y_)};
      require(kp_kernel_launch(c_kernel, &config, arguments.data(), arguments.size(), &c_error));
    };
    both(
        "a checked launch", [&] { from_c(nullptr); },
        [&] { kernel.launch({.block = threads}, threads, 2.F, x_, y_); });

    const Stream own(device_);
    const Stream stream = Stream::borrow(device_, own.handle());
    kp_stream* c_stream = nullptr;
    require(kp_stream_borrow(c_device_, own.handle(), &c_stream, &c_error));
    both(
        "one on a stream", [&] { from_c(c_stream); },
        [&] { kernel.launch({.block = threads, .stream = stream}, threads, 2.F, x_, y_); });
  }

  void tuned_launches() {
    const TunedKernel kernel = open("c_tuned_launches.kpk").tuned_kernel("saxpy", device_);
    const kp_kernel* c_kernel = load_in_c("c_tuned_launches.kpk", "saxpy", kp_kernel_load_tuned);
    const auto from_c = [&] {
      const kp_tuned_config config{
          .struct_size = sizeof config, .dimensions = 1, .size = {threads}};
      const std::array arguments{kp_argument_integer(threads), kp_argument_real(2), floats(c_x_),
                                 floats(c_y_)};
      require(kp_kernel_launch_tuned(c_kernel, &config, arguments.data(), 4, &c_error));
    };
    both("a tuned launch", from_c, [&] { kernel.launch({.size = threads}, threads, 2.F, x_, y_); });
  }

  void launches_by_members() {
    const Kernel kernel = open("c_launches.kpk").kernel("scale", device_);
    const kp_kernel* c_kernel = load_in_c("c_launches.kpk", "scale");
    const auto from_c = [&] {
      std::array members{kp_argument_real(2), floats(c_y_)};
      members[0].name = "factor";
      members[1].name = "values";
      kp_argument scaling = kp_argument_of_kind(KP_ARGUMENT_MEMBERS);
      scaling.items = members.data();
      scaling.count = members.size();

      const kp_launch_config config = one_block();
      require(kp_kernel_launch(c_kernel, &config, &scaling, 1, &c_error));
    };
    both("a struct by members", from_c, [&] {
      kernel.launch({.block = threads}, Value::fields({{"factor", 2.F}, {"values", y_}}));
    });
  }

  void warp_launches() {
    const WarpKernel kernel(open("saxpy_in_warp.kpk"), "saxpy", device_);
    const kp_kernel* c_kernel = load_in_c("saxpy_in_warp.kpk", "saxpy");
    const auto from_c = [&] {
      const kp_warp_config config{.struct_size = sizeof config, .dimensions = 1, .dim = {threads}};
      const std::array arguments{kp_argument_real(2), floats(c_x_), floats(c_y_)};
      require(kp_kernel_launch_warp(c_kernel, &config, arguments.data(), 3, &c_error));
    };
    both("a Warp kernel", from_c, [&] { kernel.launch({.dim = threads}, 2.F, x_, y_); });
  }

  void numba_launches() {
    const NumbaKernel kernel(open("saxpy_in_numba.kpk"), "saxpy", device_);
    const kp_kernel* c_kernel = load_in_c("saxpy_in_numba.kpk", "saxpy");
    const auto from_c = [&] {
      const kp_launch_config config = one_block();
      const std::array arguments{kp_argument_real(2), floats(c_x_), floats(c_y_)};
      require(kp_kernel_launch(c_kernel, &config, arguments.data(), arguments.size(), &c_error));
    };
    both("a Numba kernel", from_c, [&] { kernel.launch({.block = threads}, 2.F, x_, y_); });
  }

 private:
  Pack open(const char* file) const { return Pack::open(folder_ / file); }

  const kp_kernel* load_in_c(const char* file, const char* name,
                             decltype(&kp_kernel_load) load = kp_kernel_load) const {
    kp_pack* pack = nullptr;
    kp_kernel* kernel = nullptr;
    require(kp_pack_open((folder_ / file).c_str(), &pack, &c_error));
    require(load(pack, name, c_device_, &kernel, &c_error));
    return kernel;
  }

  template <class Launch>
  Trial per_launch(Launch launch) const {
    return [launch, device = device_] {
      // Few enough that a GPU's queue never fills, so this is the host's time.
      constexpr int launches = 500;
      const double seconds = seconds_for([&] {
        for (int i = 0; i < launches; ++i) {
          launch();
        }
      });
      device.synchronize();
      return seconds / launches;
    };
  }

  template <class FromC, class FromCpp>
  void both(const char* what, FromC from_c, FromCpp from_cpp) const {
    compare(formatted("{}: {} from C", place_, what).c_str(), rounds_, per_launch(from_c),
            "from C++", per_launch(from_cpp));
  }

  const fs::path folder_;
  const std::string place_;
  const int rounds_;
  const Device device_ = Device::parse(place_ == "fake" ? "cuda" : place_);
  Buffer<float> x_{device_, threads};
  Buffer<float> y_{device_, threads};
  const kp_device* c_device_ = nullptr;
  kp_memory* c_x_ = nullptr;
  kp_memory* c_y_ = nullptr;
};

void run(const fs::path& folder, const std::string& place, int rounds) {
  if (place == "fake") {
    const fs::path driver = folder / "../../tests/fake_driver/libcuda.so.1";
    load_globally(driver);
    void (*ignore_launches)() = SharedLibrary(driver)["fake_ignore_launches"];
    ignore_launches();
  }
  if (place == "cuda" && !Device::best().is_gpu()) {
    std::puts("cuda: skipped, for want of a GPU");
    return;
  }

  Comparison comparison(folder, place, rounds);
  comparison.plain_launches();
  comparison.tuned_launches();
  comparison.launches_by_members();
  comparison.warp_launches();
  if (place != "cpu") {
    comparison.numba_launches();
  }
}

}  // namespace
}  // namespace kp::bench

int main(int count, char** words) {
  if (count < 2) {
    std::puts("Usage: c_benchmark cpu|cuda|fake [ROUNDS]");
    return 2;
  }
  kp::bench::run(kp::fs::absolute(words[0]).parent_path(), words[1],
                 count > 2 ? std::stoi(words[2]) : 801);
}
