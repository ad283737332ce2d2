__device__ int launches;

extern "C" __global__ void count_launch(int* out) {
  *out = ++launches;
}

extern "C" __global__ void add_thirds(float* x) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] += i / 3.f;
}
