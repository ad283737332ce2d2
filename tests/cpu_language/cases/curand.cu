// cuRAND's streams, skips and distributions.
#include <curand_kernel.h>

#include "rows.cuh"

template <class State>
__device__ void add_generator(Rows& rows) {
  State state;
  curand_init(long_word(0), thread_number() < 64 ? noise(1) >> 13 : thread_number() % 4,
              thread_number() % 7, &state);
  ROW(sizeof state);
  ROW(curand(&state));
  ROW(curand_uniform(&state));
  ROW(curand_uniform_double(&state));
  skipahead(thread_number() < 64 ? noise(2) : 5, &state);
  ROW(curand(&state));
  skipahead_sequence(thread_number() % 3, &state);
  ROW(curand(&state));
  NEAR(1e-4, curand_normal(&state));
  NEAR(1e-4, curand_log_normal(&state, 0.5f, 0.25f));
  NEAR(1e-4, curand_normal2(&state).y);
  NEAR(1e-12, curand_normal_double(&state));
  NEAR(1e-12, curand_log_normal_double(&state, 0.5, 0.25));
  NEAR(1e-12, curand_normal2_double(&state).x);
  ROW(curand(&state) + 1);
  NEAR(0, curand_poisson(&state, 1e5));
  NEAR(0, curand_poisson(&state, 20));
}

__device__ void add_rows(Rows& rows) {
  add_generator<curandState>(rows);
  add_generator<curandStatePhilox4_32_10_t>(rows);
  add_generator<curandStateMRG32k3a>(rows);

  curandStateMRG32k3a mrg;
  curand_init(0, 0, 0, &mrg);
  skipahead_subsequence(long_word(0) >> 13, &mrg);
  ROW(curand(&mrg));

  curandStatePhilox4_32_10_t philox;
  curand_init(long_word(0), ~0ull, ~0ull - thread_number() % 8, &philox);
  ROW(curand4(&philox).x);
  ROW(curand4(&philox).w);
  ROW(curand_uniform4(&philox).z);
  ROW(curand_uniform2_double(&philox).y);
  ROW(curand_uniform4_double(&philox).z);
  NEAR(1e-4, curand_normal4(&philox).z);
  NEAR(1e-12, curand_normal4_double(&philox).w);
  NEAR(1e-4, curand_log_normal4(&philox, 0.5f, 0.25f).y);
  ROW(curand(&philox));
  NEAR(0, curand_poisson4(&philox, 1e6).z);
  NEAR(0, curand_poisson4(&philox, 9).y);
}
