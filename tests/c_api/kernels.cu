// What the C interface's tests launch, on every device.
#include <cuda_fp16.h>

__constant__ float gains[2] = {1, 2};

extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    y[i] = a * x[i] + y[i];
  }
}

__global__ void amplify(float* x) {
  x[threadIdx.x] *= gains[threadIdx.x];
}

__global__ void reverse(int* x) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

enum class Mode : short { low = -2, high = 7 };

union Either {
  int number;
  float real;
};

struct Scaling {
  float2 factors;
  short offsets[2];
  float* values;
};

__global__ void scale(Scaling scaling, Either either) {
  scaling.values[0] = scaling.values[0] * scaling.factors.y + scaling.offsets[1] + either.real;
}

struct Counter {
  int value;
};

__global__ void count_blocks(Counter before, Counter* after) {
  atomicAdd(&after->value, before.value);
}

struct Mixed {
  signed char tags[2];
  Counter counter;
  float* values;
};

// Copies out the bytes that it was given.
template <class T>
__global__ void echo(T value, unsigned char* out) {
  for (unsigned i = 0; i < sizeof value; ++i) {
    out[i] = reinterpret_cast<const unsigned char*>(&value)[i];
  }
}

template __global__ void echo(bool, unsigned char*);
template __global__ void echo(signed char, unsigned char*);
template __global__ void echo(unsigned short, unsigned char*);
template __global__ void echo(int, unsigned char*);
template __global__ void echo(long, unsigned char*);
template __global__ void echo(unsigned long, unsigned char*);
template __global__ void echo(Mode, unsigned char*);
template __global__ void echo(__half, unsigned char*);
template __global__ void echo(float, unsigned char*);
template __global__ void echo(double, unsigned char*);
template __global__ void echo(float2, unsigned char*);
template __global__ void echo(Mixed, unsigned char*);
template __global__ void echo(float*, unsigned char*);
template __global__ void echo(const __half*, unsigned char*);
template __global__ void echo(const void*, unsigned char*);
template __global__ void echo(Counter*, unsigned char*);
