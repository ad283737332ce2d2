// A CUDA C++ kernel that decides on the device how often to launch Warp's kernels.

#include "sim.h"

extern "C" __global__ void simulate(float* components, int count, const float* duration,
                                    float* energy) {
  using Velocity = kp::warp::Vector<float, 3>;
  constexpr float dt = 0.125f;
  constexpr int tile = 64;

  const warp_kernels::Step step{{0, -8, 0}, dt};
  auto* velocities = reinterpret_cast<Velocity*>(components);
  for (float time = 0; time < *duration; time += dt) {
    warp_kernels::accelerate(count, step, {velocities, count});
  }
  warp_kernels::add_energy((3 * count + tile - 1) / tile, {components, 3 * count}, {energy, 1});
}
