// Sobol points in Gray code order. The host makes, and scrambles, the direction numbers.

#include "distributions.cuh"
#include "tile.cuh"

using namespace kp::arrays;

__device__ void store_coordinate(void* out, Index index, uint32 bits, const Draw& draw) {
  // Each point stands in the middle of its cell, so none is 0 or 1.
  const double middle = (bits + 0.5) * 0x1p-32;
  if (draw.distribution == Distribution::bits) {
    static_cast<uint32*>(out)[index] = bits;
  } else if (draw.distribution == Distribution::poisson) {
    static_cast<int64*>(out)[index] = reproducible::poisson_quantile(draw, middle);
  } else if (draw.distribution == Distribution::uniform && !draw.wide) {
    const float coarse = (int(bits >> 9) + 0.5f) * 0x1p-23f;
    static_cast<float*>(out)[index] = float(draw.shift) + float(draw.scale) * coarse;
  } else {
    const bool uniform = draw.distribution == Distribution::uniform;
    double value[] = {uniform ? middle : reproducible::normal_quantile(middle)};
    reproducible::shape(draw, value);
    if (draw.wide) {
      static_cast<double*>(out)[index] = value[0];
    } else {
      static_cast<float*>(out)[index] = float(value[0]);
    }
  }
}

/// `directions` has a row of `dimensions` numbers for each bit, and then a row of shifts. A thread
/// keeps to one dimension and makes every 2^leap-th point, which changes two bits of the Gray code.
KP_KERNEL sobol(void* out, Index points, int dimensions, uint32 start, int leap,
                const uint32* directions, const __grid_constant__ Draw draw) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned first = thread / dimensions;
  if (first >> leap != 0) {
    return;
  }
  const uint32* const own = directions + thread % dimensions;
  uint32 point = start + first;
  uint32 bits = own[sobol_bits * dimensions];
  for (uint32 code = point ^ (point >> 1); code != 0; code &= code - 1) {
    bits ^= own[(__ffs(code) - 1) * dimensions];
  }
  const uint32 always_changed = own[(leap - 1) * dimensions];
#pragma unroll 1
  for (Index base = 0; base < points * dimensions; base += Index(dimensions) << leap) {
    if (base + thread < points * dimensions) {
      store_coordinate(out, base + thread, bits, draw);
    }
    bits ^= always_changed ^ own[(leap + __ffs(~(point >> leap)) - 1) * dimensions];
    point += 1u << leap;
  }
}
