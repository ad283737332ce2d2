#include <cuda_fp16.h>

struct Affine {
  float scale;
  double offset;
};

__constant__ int table[4];

extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    y[i] += a * x[i];
  }
}

__global__ void transform(Affine affine, const Affine* more, double* y) {
  y[0] = y[0] * affine.scale + affine.offset + (more != nullptr ? more[1].offset : 0);
}

__global__ void echo(bool flag, short small, unsigned long long large, __half half, float4 vector,
                     double* out) {
  out[0] = flag;
  out[1] = small;
  out[2] = large >> 32;
  out[3] = __half2float(half);
  out[4] = vector.x + 10 * vector.w;
}

__global__ void reverse(int* values) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x] + table[1];
}

// Waits, for at most `patience` turns, until someone else sets flags[1].
__global__ void wait_for_flag(volatile int* flags, long long patience) {
  flags[0] = 1;
  for (long long turn = 0; turn < patience && flags[1] == 0; ++turn) {
  }
  flags[2] = flags[1];
}

// Slow enough that whatever does not wait for it sees the old value.
__global__ void slow_increment(float* value, int rounds) {
  float waste = *value;
  for (int i = 0; i < rounds; ++i) {
    waste = sinf(waste);
  }
  *value += waste < 2 ? 1 : 0;
}
