// launch: transpose --grid 2,3 --block 32,8 50 70 in:i32.npy out:t.npy:int32:3500
// tolerance: 0
extern "C" __global__ void transpose(int w, int h, const int* in, int* out) {
  __shared__ int tile[32][33];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) {
    if (x < w && y + j < h) {
      tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * w + x];
    }
  }
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x;
  y = blockIdx.x * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) {
    if (x < h && y + j < w) {
      out[(y + j) * h + x] = tile[threadIdx.x][threadIdx.y + j];
    }
  }
}
