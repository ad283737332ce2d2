// One thread that calls cuRAND's device API value by value, as docs/random.md maps it.
// curand_answers.npz holds what an H100 made of it.

#include <curand_kernel.h>

template <class State>
__device__ double2 next_two_uniform(State& state) {
  const double first = curand_uniform_double(&state);
  return {first, curand_uniform_double(&state)};
}

__device__ double2 next_two_uniform(curandStatePhilox4_32_10_t& state) {
  return curand_uniform2_double(&state);
}

/// Six rows of `count` values, each from the same starting state.
template <class State>
__device__ void answer(double* rows, int count, const unsigned long long* position) {
  State start;
  curand_init(position[0], position[1], position[2], &start);
  for (int row = 0; row < 6; ++row) {
    State state = start;
    for (int k = 0; k < count; k += 2) {
      double* const out = rows + row * count + k;
      if (row == 2 || row == 4) {
        const double2 two = row == 2 ? next_two_uniform(state) : curand_normal2_double(&state);
        out[0] = two.x;
        out[1] = two.y;
        continue;
      }
      for (int j = 0; j < 2; ++j) {
        out[j] = row == 0   ? double(curand(&state))
                 : row == 1 ? double(curand_uniform(&state))
                 : row == 3 ? double(curand_normal(&state))
                            : double(curand_log_normal(&state, 0.5f, 0.25f));
      }
    }
  }
}

__global__ void Philox(double* rows, int count, const unsigned long long* position) {
  answer<curandStatePhilox4_32_10_t>(rows, count, position);
}

__global__ void Xorwow(double* rows, int count, const unsigned long long* position) {
  answer<curandStateXORWOW_t>(rows, count, position);
}

__global__ void Mrg32k3a(double* rows, int count, const unsigned long long* position) {
  answer<curandStateMRG32k3a_t>(rows, count, position);
}
