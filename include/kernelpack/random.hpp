#pragma once

// Random arrays. A seed gives the same bits on every GPU and on the CPU. docs/random.md says how
// the values match those of cuRAND's device API.

#include <cstdint>
#include <optional>

#include "kernelpack/array/array.hpp"

namespace kp::arrays {
struct Draw;
}

namespace kp::random {

/// A position in a sequence of numbers, which each draw moves on. A copy goes on from the same
/// place. One thread at a time may use it.
class Generator {
 public:
  virtual ~Generator() = default;

  Device device() const { return stream_.device(); }

  /// How many 32-bit outputs have been used or skipped; for Sobol, how many points.
  std::uint64_t offset() const { return offset_; }
  /// Moves on by `count` of those, at no cost.
  void skip(std::uint64_t count);

  /// The generator's own output, as `uint32`.
  Array bits(const Shape& shape);

  // `type` is `float32` or `float64`.

  /// Above `low`, and up to `high`.
  Array uniform(const Shape& shape, ScalarType type, double low = 0, double high = 1);
  Array normal(const Shape& shape, ScalarType type, double mean = 0, double deviation = 1);
  /// The exponential of `normal`.
  Array log_normal(const Shape& shape, ScalarType type, double mean = 0, double deviation = 1);

  /// Counts as `int64`, for a `mean` from 0 to 1e10.
  Array poisson(const Shape& shape, double mean);

  template <std::floating_point T>
  Array uniform(const Shape& shape, double low = 0, double high = 1) {
    return uniform(shape, scalar_type_of<T>, low, high);
  }

  template <std::floating_point T>
  Array normal(const Shape& shape, double mean = 0, double deviation = 1) {
    return normal(shape, scalar_type_of<T>, mean, deviation);
  }

  template <std::floating_point T>
  Array log_normal(const Shape& shape, double mean = 0, double deviation = 1) {
    return log_normal(shape, scalar_type_of<T>, mean, deviation);
  }

 protected:
  Generator(const Placement& where, std::uint64_t length)
      : stream_(where.stream()), length_(length) {}
  Generator(const Generator&) = default;
  Generator& operator=(const Generator&) = default;

  const Stream& stream() const { return stream_; }
  /// Throws unless the sequence has `count` more to give.
  void check_room(std::uint64_t count) const;

 private:
  virtual Array generate(const Shape& shape, ScalarType type, const arrays::Draw& draw) = 0;

  Stream stream_;
  std::uint64_t length_;
  std::uint64_t offset_ = 0;
};

/// The generators that cuRAND has too. `seed`, `subsequence` and `offset()` are the arguments of
/// `curand_init`. Different subsequences of one seed do not overlap.
class Pseudorandom : public Generator {
 public:
  std::uint64_t seed() const { return seed_; }
  std::uint64_t subsequence() const { return subsequence_; }

 protected:
  enum class Engine { philox, xorwow, mrg32k3a };

  Pseudorandom(Engine engine, const Placement& where, std::uint64_t seed,
               std::uint64_t subsequence);

 private:
  Array generate(const Shape& shape, ScalarType type, const arrays::Draw& draw) final;

  Engine engine_;
  std::uint64_t seed_;
  std::uint64_t subsequence_;
};

/// Philox4x32-10: the quickest here, and the one to choose.
class Philox final : public Pseudorandom {
 public:
  Philox(const Placement& where, std::uint64_t seed, std::uint64_t subsequence = 0)
      : Pseudorandom(Engine::philox, where, seed, subsequence) {}
};

class Xorwow final : public Pseudorandom {
 public:
  Xorwow(const Placement& where, std::uint64_t seed, std::uint64_t subsequence = 0)
      : Pseudorandom(Engine::xorwow, where, seed, subsequence) {}
};

class Mrg32k3a final : public Pseudorandom {
 public:
  Mrg32k3a(const Placement& where, std::uint64_t seed, std::uint64_t subsequence = 0)
      : Pseudorandom(Engine::mrg32k3a, where, seed, subsequence) {}
};

/// Sobol's 2^32 points in up to 3,667 dimensions, with Joe and Kuo's direction numbers. A draw
/// counts points, and its result has one more axis, of their coordinates.
class Sobol final : public Generator {
 public:
  /// With a `seed`, the points are scrambled by a random linear map and a digital shift.
  Sobol(const Placement& where, int dimensions, std::optional<std::uint64_t> seed = std::nullopt);

  int dimensions() const { return static_cast<int>(directions_.shape().back()); }

 private:
  Array generate(const Shape& shape, ScalarType type, const arrays::Draw& draw) override;

  Array directions_;
};

}  // namespace kp::random
