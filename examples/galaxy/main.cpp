// Lets a disc of stars turn for a while and draws it. All that this program has is the pack: it
// runs on a GPU if the pack has code for one here, and otherwise on the CPU.

#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <kernelpack/runtime.hpp>
#include <numbers>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

namespace {

/// Laid out like CUDA's float4.
struct alignas(16) Vector {
  float x = 0;
  float y = 0;
  float z = 0;
  float w = 0;
};

struct Disc {
  std::vector<Vector> bodies;
  std::vector<Vector> velocities;
};

constexpr int count = 8000;
constexpr int steps = 120;
constexpr int side = 640;
constexpr float softening_squared = 0.002F;

/// Light stars on nearly circular orbits around a heavy centre, in two arms.
Disc make_disc() {
  std::mt19937 random(42);
  std::uniform_real_distribution<float> radius(0.15F, 1);
  std::normal_distribution<float> spread(0, 0.4F);
  Disc disc{.bodies = {{.w = 1}}, .velocities = {{}}};
  for (int i = 1; i < count; ++i) {
    const float r = radius(random);
    const float angle = std::numbers::pi_v<float> * static_cast<float>(i % 2) + spread(random);
    const float speed = std::sqrt((1 + 0.1F * r) / r);
    disc.bodies.push_back(
        {r * std::cos(angle), r * std::sin(angle), spread(random) / 40, 0.1F / count});
    disc.velocities.push_back({-speed * std::sin(angle), speed * std::cos(angle)});
  }
  return disc;
}

/// The largest relative error of some of the accelerations, against sums in double precision.
double worst_error(const std::vector<Vector>& bodies, const std::vector<Vector>& accelerations) {
  double worst = 0;
  for (int i = 1; i < count; i += 37) {
    std::array<double, 3> sum{};
    for (const Vector& other : bodies) {
      const std::array<double, 3> d = {other.x - bodies[i].x, other.y - bodies[i].y,
                                       other.z - bodies[i].z};
      const double pull =
          other.w / std::pow(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening_squared, 1.5);
      sum = {sum[0] + d[0] * pull, sum[1] + d[1] * pull, sum[2] + d[2] * pull};
    }
    const Vector got = accelerations[i];
    const double error = std::hypot(got.x - sum[0], got.y - sum[1], got.z - sum[2]) /
                         std::hypot(sum[0], sum[1], sum[2]);
    worst = std::isnan(error) || error > worst ? error : worst;
  }
  return worst;
}

using Pixel = std::array<std::uint8_t, 4>;

void write_bitmap(const char* path, const std::vector<Pixel>& pixels) {
  const auto bytes = static_cast<std::uint32_t>(pixels.size() * sizeof(Pixel));
  const std::array<std::uint32_t, 13> header = {54 + bytes,   0, 54,   40, side, side,
                                                32 << 16 | 1, 0, bytes};
  std::ofstream file(path, std::ios::binary);
  file.write("BM", 2);
  file.write(reinterpret_cast<const char*>(header.data()), sizeof header);
  file.write(reinterpret_cast<const char*>(pixels.data()), bytes);
  if (!file.flush()) {
    throw std::runtime_error(std::string("Cannot write ") + path);
  }
}

/// Milliseconds since it was last called.
double lap() {
  static auto last = std::chrono::steady_clock::now();
  const auto before = std::exchange(last, std::chrono::steady_clock::now());
  return std::chrono::duration<double, std::milli>(last - before).count();
}

int run(const char* pack_path, const char* picture_path) {
  const Disc disc = make_disc();
  lap();
  const auto pack = kp::Pack::open(pack_path);
  const auto device = kp::Device::best(pack);
  const auto accelerate = pack.kernel("accelerate", device);
  const auto advance = pack.kernel("advance", device);
  pack.module("gravity").variable("softening_squared", device).write(softening_squared);
  std::printf("%s, with code for %s\n", device.name().c_str(), accelerate.target().name().c_str());
  std::printf("open and load  %9.1f ms\n", lap());

  kp::Buffer bodies(device, disc.bodies);
  kp::Buffer velocities(device, disc.velocities);
  kp::Buffer<Vector> accelerations(device, count);
  const kp::LaunchConfig each_body{.grid = kp::blocks(count, 256), .block = 256};
  for (int step = 0; step < steps; ++step) {
    accelerate.launch(each_body, count, bodies, accelerations);
    advance.launch(each_body, count, 0.008, accelerations, velocities, bodies);
  }
  device.synchronize();
  const double time = lap();
  std::printf("%d steps      %9.1f ms, %.1f billion interactions a second\n", steps, time,
              1e-6 * steps * count * count / time);

  kp::Buffer<unsigned> stars(device, side * side);
  kp::Buffer<Pixel> pixels(device, side * side);
  pack.kernel("scatter", device).launch(each_body, count, bodies, side, 1.15, stars);
  pack.kernel("glow", device)
      .launch({.grid = {side / 16, side / 16}, .block = {16, 16}}, side, stars, pixels);
  write_bitmap(picture_path, pixels.to_vector());
  std::printf("draw           %9.1f ms, into %s\n", lap(), picture_path);

  accelerate.launch(each_body, count, bodies, accelerations);
  const double error = worst_error(bodies.to_vector(), accelerations.to_vector());
  const bool right = error < 1e-3;
  std::printf("check          %9s     the forces are within %.1e of double precision\n",
              right ? "passed" : "FAILED", error);
  return right ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: galaxy PACK PICTURE.bmp\n", stderr);
    return 2;
  }
  try {
    return run(argv[1], argv[2]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
