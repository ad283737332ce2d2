#include "cubic.h"

__global__ void cubic(float* x, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    x[i] = CUBIC(x[i]);
  }
}

void cubic_on_gpu(float* x, int count) {
  cubic<<<(count + 255) / 256, 256>>>(x, count);
}
