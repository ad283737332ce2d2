// launch: saxpy --grid 16 --block 256 4001 2.5 in:f32.npy inout:g32.npy
// tolerance: 1e-06
extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    y[i] = a * x[i] + y[i];
  }
}
