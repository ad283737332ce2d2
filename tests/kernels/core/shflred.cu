// launch: shflred --grid 16 --block 256 4001 in:g32.npy out:sums.npy:float32:16
// tolerance: 1e-06
// Warp-shuffle reduction, one partial sum a block.
extern "C" __global__ void shflred(int n, const float* x, float* out) {
  __shared__ float s[32];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  float v = i < n ? x[i] : 0.f;
  for (int o = 16; o > 0; o >>= 1) {
    v += __shfl_down_sync(0xffffffffu, v, o);
  }
  if ((t & 31) == 0) {
    s[t >> 5] = v;
  }
  __syncthreads();
  if (t < 32) {
    v = t < (blockDim.x >> 5) ? s[t] : 0.f;
    for (int o = 16; o > 0; o >>= 1) {
      v += __shfl_down_sync(0xffffffffu, v, o);
    }
    if (t == 0) {
      out[blockIdx.x] = v;
    }
  }
}
