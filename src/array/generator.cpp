// Distributions, and the pseudo-random generators.

#include <algorithm>
#include <cmath>
#include <limits>

#include "array/builtin.hpp"
#include "array/kernels/draw.hpp"
#include "array/layout.hpp"
#include "array/walk.hpp"
#include "core/poisson_table.hpp"
#include "kernelpack/array/creation.hpp"
#include "kernelpack/random.hpp"
#include "system/text.hpp"

namespace kp::random {

using namespace arrays;

namespace {

constexpr double largest_poisson_mean = 1e10;
/// Groups for each thread of a GPU, over which the cost of the key schedule is spread.
constexpr Index philox_rounds = 16;

Draw real_draw(std::string_view who, Distribution distribution, ScalarType type, double shift,
               double scale) {
  if (type != ScalarType::float32 && type != ScalarType::float64) {
    fail(ErrorKind::invalid_argument, "{} gives float32 or float64, not {}.", who, name_of(type));
  }
  const double largest = type == ScalarType::float32 ? std::numeric_limits<float>::max()
                                                     : std::numeric_limits<double>::max();
  if (!(std::abs(shift) <= largest && scale >= 0 && scale <= largest)) {
    fail(ErrorKind::invalid_argument, "{}: the parameters must be finite in {}, and {}.", who,
         name_of(type),
         distribution == Distribution::uniform ? "low must not be above high"
                                               : "the deviation must not be negative");
  }
  return {.distribution = distribution,
          .wide = type == ScalarType::float64,
          .shift = shift,
          .scale = scale};
}

/// XORWOW and MRG32k3a pay for each thread's skip to its start, so threads are few and long.
Index groups_per_thread(Device device, Index groups) {
  const Index threads = device.is_gpu() ? 16384 : 256;
  return std::max<Index>(blocks(groups, threads), device.is_gpu() ? 64 : 1024);
}

/// A GPU has quicker kernels for the common draws, which count groups in 32 bits.
std::string philox_kernel(Device device, Distribution distribution, ScalarType type,
                          std::uint64_t offset, Index groups) {
  constexpr std::uint64_t word_range = std::uint64_t{1} << 32;
  const bool is_uniform = distribution == Distribution::uniform;
  if (!device.is_gpu() || (!is_uniform && distribution != Distribution::normal) ||
      offset % 4 != 0 || offset / 4 % word_range + groups > word_range) {
    return "philox";
  }
  return formatted("philox_{}_{}", is_uniform ? "uniform" : "normal", name_of(type));
}

}  // namespace

void Generator::check_room(std::uint64_t count) const {
  if (count > length_ - offset_) {
    fail(ErrorKind::limit, "The generator's sequence ends after {} more, and {} were asked for.",
         length_ - offset_, count);
  }
}

void Generator::skip(std::uint64_t count) {
  check_room(count);
  offset_ += count;
}

Array Generator::bits(const Shape& shape) {
  return generate(shape, ScalarType::uint32, {.distribution = Distribution::bits});
}

Array Generator::uniform(const Shape& shape, ScalarType type, double low, double high) {
  return generate(shape, type, real_draw("uniform", Distribution::uniform, type, low, high - low));
}

Array Generator::normal(const Shape& shape, ScalarType type, double mean, double deviation) {
  return generate(shape, type, real_draw("normal", Distribution::normal, type, mean, deviation));
}

Array Generator::log_normal(const Shape& shape, ScalarType type, double mean, double deviation) {
  return generate(shape, type,
                  real_draw("log_normal", Distribution::log_normal, type, mean, deviation));
}

Array Generator::poisson(const Shape& shape, double mean) {
  if (!(mean >= 0 && mean <= largest_poisson_mean)) {
    fail(ErrorKind::invalid_argument, "poisson: the mean must be from 0 to {:g}, and is {}.",
         largest_poisson_mean, mean);
  }
  const PoissonTable table = tabulate_poisson(mean);
  const Array cumulative = asarray(stream_, table.cumulative);
  return generate(shape, ScalarType::int64,
                  {.distribution = Distribution::poisson,
                   .wide = true,
                   .cumulative = static_cast<const double*>(cumulative.data()),
                   .counts = static_cast<int>(cumulative.size()),
                   .lowest = table.lowest});
}

Pseudorandom::Pseudorandom(Engine engine, const Placement& where, std::uint64_t seed,
                           std::uint64_t subsequence)
    : Generator(where, std::numeric_limits<std::uint64_t>::max()),
      engine_(engine),
      seed_(seed),
      subsequence_(subsequence) {}

Array Pseudorandom::generate(const Shape& shape, ScalarType type, const Draw& draw) {
  check_shape(shape, type);

  // A thread stores whole packets, so the values are made in groups that fill one.
  const Index count = element_count(shape);
  const Index per_group = packet_bytes / static_cast<Index>(size_of(type));
  const Index groups = blocks(count, per_group);

  // The sequence moves on by what the values use, and normal ones come in pairs.
  const int outputs_per_value = draw.wide && engine_ != Engine::mrg32k3a ? 2 : 1;
  const bool in_pairs =
      draw.distribution == Distribution::normal || draw.distribution == Distribution::log_normal;
  const std::uint64_t outputs = (count + (in_pairs ? count % 2 : 0)) * outputs_per_value;
  check_room(outputs);

  const Array values(stream(), groups * per_group, type);
  const Position start{.seed = seed_, .subsequence = subsequence_, .offset = offset()};
  const Module module = random_pack().module("kp_pseudorandom");
  if (groups > 0 && engine_ == Engine::philox) {
    const DenseLaunch dense = dense_launch(stream(), groups, packet_bytes, philox_rounds);
    module.kernel(philox_kernel(device(), draw.distribution, type, offset(), groups), device())
        .launch(dense.config, values.data(), groups, dense.rounds, start, draw);
  } else if (groups > 0) {
    const Index run = std::min(groups_per_thread(device(), groups), groups);
    const Index threads = device().is_gpu() ? 64 : 32;
    module.kernel(engine_ == Engine::xorwow ? "xorwow" : "mrg32k3a", device())
        .launch({.grid = blocks(groups, run * threads), .block = threads, .stream = stream()},
                values.data(), groups, run, per_group * outputs_per_value, start, draw);
  }

  skip(outputs);
  return restride(values, shape, contiguous_strides(shape));
}

}  // namespace kp::random
