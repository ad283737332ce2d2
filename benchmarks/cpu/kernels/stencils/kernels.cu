// Kernels that read a neighbourhood, or a tile, of a grid.

extern "C" __global__ void stencil(int w, int h, const float* in, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) {
    return;
  }
  float around = in[y * w + max(x - 1, 0)] + in[y * w + min(x + 1, w - 1)] +
                 in[max(y - 1, 0) * w + x] + in[min(y + 1, h - 1) * w + x];
  out[y * w + x] = 0.6f * in[y * w + x] + 0.1f * around;
}

extern "C" __global__ void transpose(int w, int h, const float* in, float* out) {
  __shared__ float tile[32][33];
  int x = blockIdx.x * 32 + threadIdx.x;
  int y = blockIdx.y * 32 + threadIdx.y;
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

// Seven points, inside a cube. Each thread marches along z, with its column in registers.
extern "C" __global__ void stencil_3d(int n, const float* in, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || x >= n - 1 || y < 1 || y >= n - 1) {
    return;
  }
  int plane = n * n;
  int i = plane + y * n + x;
  float behind = in[i - plane], here = in[i];
  for (int z = 1; z < n - 1; z++, i += plane) {
    float ahead = in[i + plane];
    out[i] = 0.4f * here + 0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + behind + ahead);
    behind = here;
    here = ahead;
  }
}

// The two halves of a separable filter of 17 taps, with zeros outside the image. Blocks are 32 x 8,
// and load their tile with a halo of 8 on either side.
extern "C" __global__ void convolve_rows(int w, int h, const float* taps, const float* in,
                                         float* out) {
  __shared__ float tile[8][128 + 16];
  int left = blockIdx.x * 128;
  int y = blockIdx.y * 8 + threadIdx.y;
  for (int i = threadIdx.x; i < 128 + 16; i += 32) {
    int x = left + i - 8;
    tile[threadIdx.y][i] = x >= 0 && x < w ? in[y * w + x] : 0.f;
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 128; i += 32) {
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 17; k++) {
      sum += taps[k] * tile[threadIdx.y][i + k];
    }
    out[y * w + left + i] = sum;
  }
}

// Each column lies along a row of the tile, which is padded against bank conflicts.
extern "C" __global__ void convolve_columns(int w, int h, const float* taps, const float* in,
                                            float* out) {
  __shared__ float tile[32][64 + 16 + 1];
  int x = blockIdx.x * 32 + threadIdx.x;
  int top = blockIdx.y * 64;
  for (int i = threadIdx.y; i < 64 + 16; i += 8) {
    int y = top + i - 8;
    tile[threadIdx.x][i] = y >= 0 && y < h ? in[y * w + x] : 0.f;
  }
  __syncthreads();
  for (int i = threadIdx.y; i < 64; i += 8) {
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 17; k++) {
      sum += taps[k] * tile[threadIdx.x][i + k];
    }
    out[(top + i) * w + x] = sum;
  }
}
