// launch: matmul --grid 4,4 --block 16,16 64 in:f32.npy in:g32.npy out:c.npy:float32:4096
// tolerance: 1e-05
// 16x16 blocks; n is a multiple of 16.
extern "C" __global__ void matmul(int n, const float* A, const float* B, float* C) {
  __shared__ float As[16][16];
  __shared__ float Bs[16][16];
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 + ty, col = blockIdx.x * 16 + tx;
  float acc = 0;
  for (int t = 0; t < n; t += 16) {
    As[ty][tx] = A[row * n + t + tx];
    Bs[ty][tx] = B[(t + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < 16; k++) {
      acc += As[ty][k] * Bs[k][tx];
    }
    __syncthreads();
  }
  C[row * n + col] = acc;
}
