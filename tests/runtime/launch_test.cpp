#include <cmath>
#include <numeric>
#include <thread>

#include "runtime_kernels.kpk.hpp"
#include "support/support.hpp"

namespace kp::test {

using testing::Each;
using testing::ElementsAre;

class Launch : public OnEachDevice {
 protected:
  Kernel kernel(std::string_view name) const {
    return embedded::runtime_kernels().kernel(name, device());
  }

  const LaunchConfig one_thread;
};
RUN_ON_EACH_DEVICE(Launch);

struct alignas(16) Float4 {
  float x, y, z, w;
};

struct Particle {
  double mass;
  char kind;
};

enum class Mode : short { low = -2 };

TEST_P(Launch, RunsSaxpy) {
  const std::size_t n = 100'001;
  const Buffer x(device(), std::vector(n, 3.F));
  Buffer y(device(), std::vector(n, 1.F));
  kernel("saxpy").launch({.grid = blocks(n, 256), .block = 256}, n, 2.5, x, y);
  EXPECT_THAT(y.to_vector(), Each(8.5F));
  EXPECT_EQ(kernel("saxpy").info().declaration(),
            "saxpy(int n, float a, const float* x, float* y)");
}

TEST_P(Launch, ConvertsNumbersToTheParametersTypes) {
  Buffer<double> out(device(), 8);
  kernel("widen").launch(one_thread, true, -128, 65535L, Mode::low, 1ULL << 63, 0.1, 0.1, 0.1F,
                         out);
  EXPECT_THAT(out.to_vector(), ElementsAre(1, -128, 65535, -2, 0x1p63, 0x1.998p-4, 0.1F, 0.1F));
}

TEST_P(Launch, RoundsToHalfAsIeeeDoes) {
  Buffer<double> out(device(), 8);
  const std::pair<double, double> cases[] = {{0, 0},
                                             {-1, -1},
                                             {65519, 65504},
                                             {2049, 2048},
                                             {2051, 2052},
                                             {0x1.8p-24, 0x1p-23},
                                             {0x1p-25, 0},
                                             {0x1.fffp-15, 0x1p-14},
                                             {INFINITY, INFINITY}};
  for (const auto& [given, stored] : cases) {
    kernel("widen").launch(one_thread, 0, 0, 0, 0, 0, given, 0, 0, out);
    EXPECT_EQ(out.to_vector()[5], stored) << given;
  }
}

TEST_P(Launch, RefusesNumbersThatWouldChange) {
  Buffer<double> out(device(), 8);
  const auto widen = [&](auto... numbers) { kernel("widen").launch(one_thread, numbers..., out); };
  EXPECT_ERROR(widen(2, 0, 0, 0, 0, 0, 0, 0), invalid_argument, "Argument 1 (flag)", "cannot hold");
  EXPECT_ERROR(widen(0, 128, 0, 0, 0, 0, 0, 0), invalid_argument, "(tiny)", "128");
  EXPECT_ERROR(widen(0, -129, 0, 0, 0, 0, 0, 0), invalid_argument, "(tiny)", "-129");
  EXPECT_ERROR(widen(0, 0, 1.0, 0, 0, 0, 0, 0), invalid_argument, "(small)", "floating-point");
  EXPECT_ERROR(widen(0, 0, 0, 0, -1, 0, 0, 0), invalid_argument, "(large)", "-1");
  EXPECT_ERROR(widen(0, 0, 0, 0, 0, 65520, 0, 0), invalid_argument, "(half_real)");
  EXPECT_ERROR(widen(0, 0, 0, 0, 0, 0, 1e39, 0), invalid_argument, "(real)");
  EXPECT_ERROR(widen(0, 0, 0, 0, 0, 0, 0, nullptr), invalid_argument, "(precise)", "a pointer");
  EXPECT_ERROR(widen(0), invalid_argument, "takes 9 arguments, but got 2");
}

TEST_P(Launch, ChecksPointers) {
  Buffer<float> floats(device(), 4);
  Buffer<double> doubles(device(), 4);
  const Kernel saxpy = kernel("saxpy");
  EXPECT_ERROR(saxpy.launch(one_thread, 1, 1, doubles, floats), invalid_argument, "(x)",
               "array of float64");
  EXPECT_ERROR(saxpy.launch(one_thread, 1, 1, floats, std::as_const(floats)), invalid_argument,
               "(y)", "read-only");
  EXPECT_ERROR(saxpy.launch(one_thread, 1, 1, 0, floats), invalid_argument, "(x)", "the integer 0");
  EXPECT_ERROR(saxpy.launch(one_thread, 1, 1, floats.memory().slice(1, 4), floats),
               invalid_argument, "multiple of 4");
  if (device().is_gpu()) {
    Buffer<float> on_host(Device::cpu(), 4);
    EXPECT_ERROR(saxpy.launch(one_thread, 1, 1, on_host, floats), invalid_argument,
                 "must be on cuda:0");
    EXPECT_ERROR(saxpy.launch({.stream = Stream(Device::cpu())}, 1, 1, floats, floats),
                 invalid_argument, "a stream of cpu");
  }
}

TEST_P(Launch, PassesStructsByValue) {
  std::array<int, 300> table{};
  table.back() = 7;
  const Buffer many(device(), std::vector<Particle>{{1, 0}, {9, 0}});
  Buffer<Float4> out(device(), 1);
  const Kernel take = kernel("take_structs");
  take.launch(one_thread, 'a', Float4{1, 2, 3, 4}, Particle{0.5, 2}, table, many, out);
  EXPECT_THAT(out.to_vector().front(), testing::FieldsAre(101, 2.5, 7, 9));

  // A kernel's `char` is signed, whatever the host's is.
  take.launch(one_thread, '\xff', Float4{1, 2, 3, 4}, Particle{0.5, 2}, table, many, out);
  EXPECT_THAT(out.to_vector().front(), testing::FieldsAre(3, 2.5, 7, 9));
  EXPECT_EQ(scalar_type_of<char>, ScalarType::int8);

  EXPECT_ERROR(take.launch(one_thread, 0, std::array<float, 4>{}, Particle{}, table, many, out),
               invalid_argument, "(vector)", "alignas(16)");
  EXPECT_ERROR(take.launch(one_thread, 0, Float4{}, std::array<double, 3>{}, table, many, out),
               invalid_argument, "(one)", "of 16 bytes", "of 24 bytes");
  const Buffer<std::array<double, 3>> wider(device(), 2);
  EXPECT_ERROR(take.launch(one_thread, 0, Float4{}, Particle{}, table, wider, out),
               invalid_argument, "(many)");
}

TEST_P(Launch, TakesStructsByTheirMembers) {
  const Buffer x(device(), std::vector{1.F, 2.F});
  Buffer<float> y(device(), 2);
  const auto scale = [&](const Value& scaling) {
    kernel("scale_by").launch({.block = 2}, scaling);
  };
  scale(Value::fields({{"y", y}, {"x", x}, {"factor", 3}}));
  EXPECT_THAT(y.to_vector(), ElementsAre(3, 6));
  scale(Value::list({-1, x.memory(), y.data()}));
  EXPECT_THAT(y.to_vector(), ElementsAre(-1, -2));

  EXPECT_ERROR(scale(Value::list({1, y, x})), invalid_argument, "(scaling.y)", "read-only");
  EXPECT_ERROR(scale(Value::fields({{"y", y}, {"x", x}})), invalid_argument, "'factor' is missing");
  if (device().is_gpu()) {
    const Buffer<float> on_host(Device::cpu(), 2);
    EXPECT_ERROR(scale(Value::list({1, on_host, y})), invalid_argument, "(scaling.x)", "on cuda:0");
  }
}

TEST_P(Launch, MixesValuesWithOtherArguments) {
  std::array<short, 300> numbers{};
  numbers.back() = 7;
  const Buffer many(device(), std::vector<Particle>{{1, 0}, {9, 0}});
  Buffer<Float4> out(device(), 1);
  kernel("take_structs")
      .launch(one_thread, 'a', Value(std::array{1, 2, 3, 4}), Particle{0.5, 2},
              Value::fields({{"values", numbers}}), many, out);
  EXPECT_THAT(out.to_vector().front(), testing::FieldsAre(101, 2.5, 7, 9));
}

TEST_P(Launch, TakesNoStructsForNumbers) {
  struct Color {
    char channels[4];
  };
  Buffer<Color> colors(device(), 1);
  EXPECT_ERROR(kernel("amplify").launch(one_thread, colors), invalid_argument, "4-byte structs");
  EXPECT_EQ(scalar_type_of<__nv_bfloat16>, ScalarType::bfloat16);
}

TEST_P(Launch, RefusesImpossibleShapes) {
  const auto launch = [&](const LaunchConfig& config) {
    kernel("iota<float>").launch(config, nullptr);
  };
  EXPECT_ERROR(launch({.grid = 0}), invalid_argument, "grid of 0,1,1");
  EXPECT_ERROR(launch({.grid = {1, 65536}}), invalid_argument, "65535");
  EXPECT_ERROR(launch({.grid = (1LL << 32) + 1}), invalid_argument, "4294967297");
  EXPECT_ERROR(launch({.block = -1}), invalid_argument, "block of -1,1,1");
  EXPECT_ERROR(launch({.block = {64, 32}}), invalid_argument, "2048 threads", "1024");
  EXPECT_ERROR(launch({.shared_bytes = std::size_t{1} << 32}), invalid_argument,
               "dynamic shared memory");
}

TEST_P(Launch, FindsTemplatesUnderAnySpelling) {
  Buffer<std::size_t> x(device(), 3);
  kernel("iota<unsigned long>").launch({.block = 3}, x);
  EXPECT_THAT(x.to_vector(), ElementsAre(0, 1, 2));
  EXPECT_EQ(kernel("iota<size_t>").info().declaration(), "iota<unsigned long>(unsigned long* x)");
}

TEST_P(Launch, GetsLargeDynamicSharedMemory) {
  std::vector<int> values(24'000);
  std::iota(values.begin(), values.end(), 0);
  Buffer x(device(), values);
  kernel("reverse_through_shared").launch({.block = 128, .shared_bytes = 96'000}, values.size(), x);
  std::ranges::reverse(values);
  EXPECT_EQ(x.to_vector(), values);
}

TEST_P(Launch, ReadsAndWritesVariablesOfItsOwnModule) {
  const Image& image = embedded::runtime_kernels().module("kernels").image(device());
  const Module module("one", {image});
  const Variable gains = module.variable("gains", device());
  EXPECT_THAT((gains.read<std::array<float, 3>>()), ElementsAre(1, 2, 3));
  gains.write(std::array{4.F, 5.F, 6.F});
  Buffer x(device(), std::vector(3, 2.F));
  module.kernel("amplify", device()).launch({.block = 3}, x);
  EXPECT_THAT(x.to_vector(), ElementsAre(8, 10, 12));
  EXPECT_EQ(module.variable("state::launches", device()).read<int>(), 3);
  EXPECT_EQ(Module("two", {image}).variable("launches", device()).read<int>(), 0);
  EXPECT_ERROR(gains.write(1.0), invalid_argument, "gains has 12 bytes");
  EXPECT_ERROR(gains.write(std::array{4, 5, 6}), invalid_argument, "gains is float[3]", "int32");
  EXPECT_ERROR((gains.read<std::array<int, 3>>()), invalid_argument, "gains is float[3]");
  gains.write(Value(std::array{7, 8, 9}));
  EXPECT_THAT((gains.read<std::array<float, 3>>()), ElementsAre(7, 8, 9));
  EXPECT_ERROR(module.variable("gain", device()), not_found, "Did you mean gains?");
}

TEST_P(Launch, WorksFromManyThreadsOnOnePack) {
  const Scratch scratch;
  PackWriter writer(scratch / "fresh.kpk");
  writer.add("kernels", embedded::runtime_kernels().module("kernels").image(device()));
  writer.commit();
  const Pack pack = Pack::open(scratch / "fresh.kpk");
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int t = 0; t < 8; ++t) {
    threads.emplace_back([&, t] {
      const Stream stream(device());
      const Buffer x(device(), std::vector(4096, 1.F));
      Buffer<float> y(device(), 4096);
      for (int i = 0; i < 50; ++i) {
        pack.kernel("saxpy", device())
            .launch({.grid = 16, .block = 256, .stream = stream}, 4096, t, x, y);
      }
      EXPECT_THAT(y.to_vector(), Each(50.F * t));
    });
  }
}

TEST(FallbackOnGpu, UsesPtxWhenNoCubinFits) {
  SKIP_WITHOUT_GPU();
  const Pack& pack = embedded::runtime_kernels();
  Image unloadable = pack.image("kernels", Target::parse("compute_75"));
  const Module module("m", {unloadable});
  Buffer<float> x(Device::cuda(), 2);
  module.kernel("iota<float>", Device::cuda()).launch({.block = 2}, x);
  EXPECT_THAT(x.to_vector(), ElementsAre(0, 1));

  unloadable.code.replace(unloadable.code.find(".version ") + 9, 1, "19");
  EXPECT_ERROR(Module("m", {unloadable}).kernel("saxpy", Device::cuda()), unsupported,
               "version 19.", "newer than this driver");
}

}  // namespace kp::test
