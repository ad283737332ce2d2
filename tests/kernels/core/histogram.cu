// launch: histogram --grid 3 --block 96 --shared 1024 4001 in:u8.npy out:bins.npy:uint32:256
// tolerance: 0
extern "C" __global__ void histogram(int n, const unsigned char* x, unsigned* bins) {
  extern __shared__ unsigned h[];
  for (int b = threadIdx.x; b < 256; b += blockDim.x) {
    h[b] = 0;
  }
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&h[x[i]], 1u);
  }
  __syncthreads();
  for (int b = threadIdx.x; b < 256; b += blockDim.x) {
    atomicAdd(&bins[b], h[b]);
  }
}
