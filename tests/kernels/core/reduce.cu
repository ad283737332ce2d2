// launch: reduce --grid 16 --block 256 4001 in:g32.npy out:sums.npy:float32:16
// tolerance: 1e-06
// Shared-memory tree, 256 threads a block, one partial sum a block.
extern "C" __global__ void reduce(int n, const float* x, float* out) {
  __shared__ float s[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? x[i] : 0.f;
  __syncthreads();
  for (int k = blockDim.x / 2; k > 0; k >>= 1) {
    if (t < k) {
      s[t] += s[t + k];
    }
    __syncthreads();
  }
  if (t == 0) {
    out[blockIdx.x] = s[0];
  }
}
