// Kernels whose regions SIMD form runs in a special manner. All sums are of small whole numbers, so
// they are exact in any order.

/// `c = a * b`, with a tile of sums in each thread. A block has 4 x 4 threads.
template <class Real, int side>
__device__ void multiply_in_registers(int n, const Real* a, const Real* b, Real* c) {
  __shared__ Real tile_a[4][4 * side];
  __shared__ Real tile_b[4][4 * side];
  const int t = threadIdx.x, top = blockIdx.y * 4 * side, left = blockIdx.x * 4 * side;
  Real sums[side][side] = {};
  for (int first = 0; first < n; first += 4) {
    for (int cell = t; cell < 16 * side; cell += 16) {
      tile_a[cell % 4][cell / 4] = a[(top + cell / 4) * n + first + cell % 4];
      tile_b[cell % 4][cell / 4] = b[(first + cell % 4) * n + left + cell / 4];
    }
    __syncthreads();
    for (int k = 0; k < 4; k++) {
#pragma unroll
      for (int i = 0; i < side * side; i++) {
        sums[i / side][i % side] +=
            tile_a[k][t / 4 * side + i / side] * tile_b[k][t % 4 * side + i % side];
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < side * side; i++) {
    c[(top + t / 4 * side + i / side) * n + left + t % 4 * side + i % side] =
        sums[i / side][i % side];
  }
}

extern "C" __global__ void floats_in_registers(int n, const float* a, const float* b, float* c) {
  multiply_in_registers<float, 8>(n, a, b, c);
}

extern "C" __global__ void doubles_in_registers(int n, const double* a, const double* b,
                                                double* c) {
  multiply_in_registers<double, 4>(n, a, b, c);
}

/// `c = a * b`, for blocks of any shape up to 32 x 8.
extern "C" __global__ void rows_together(int n, const float* a, const float* b, float* c) {
  __shared__ float tile_a[8][2];
  __shared__ float tile_b[2][32];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * blockDim.y + y, column = blockIdx.x * blockDim.x + x;
  float sum = 0;
  for (int first = 0; first < n; first += 2) {
    if (x < 2) {
      tile_a[y][x] = a[row * n + first + x];
    }
    if (y < 2) {
      tile_b[y][x] = b[(first + y) * n + column];
    }
    __syncthreads();
    sum += tile_a[y][0] * tile_b[0][x];
    sum += tile_a[y][1] * tile_b[1][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

/// Each thread sums 8 cells of its row of the tile from `shift` on, which may be in another row.
extern "C" __global__ void down_columns(int shift, const int* in, int* out) {
  __shared__ int tile[34][9];
  const int t = threadIdx.x;
  for (int cell = t; cell < 34 * 9; cell += blockDim.x) {
    tile[0][cell] = in[cell];
  }
  __syncthreads();

  int sum = 0;
  for (int round = 0; round < in[0]; round++) {
#pragma unroll
    for (int k = 0; k < 8; k++) {
      sum += tile[t + 1][shift + (k + round) % 8] * (round + 1);
    }
  }
  out[t] = sum;
}

/// Every warp sums the same 32 parts.
extern "C" __global__ void same_in_all_warps(const int* in, int* out) {
  __shared__ int parts[32];
  const int t = threadIdx.x;
  if (t < 32) {
    parts[t] = in[t];
  }
  __syncthreads();

  int sum = parts[threadIdx.x % 32];
  for (int distance = 1; distance < 32; distance *= 2) {
    sum += __shfl_xor_sync(~0u, sum, distance);
  }
  __syncthreads();
  out[t] = sum + t;
}

extern "C" __global__ void histogram(int n, const int* in, int* out) {
  __shared__ int counts[64];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&counts[in[i]], 1);
  }
  __syncthreads();
  out[blockIdx.x * 64 + threadIdx.x] = counts[threadIdx.x];
}

/// Written for blocks of 32 by 32 threads. A smaller square transposes a corner of each tile.
extern "C" __global__ void transpose_corners(int n, const int* in, int* out) {
  __shared__ int tile[32][33];
  const int x = threadIdx.x, y = threadIdx.y;
  const int left = blockIdx.x * 32, top = blockIdx.y * 32;
  if (left + x < n && top + y < n) {
    tile[y][x] = in[(top + y) * n + left + x];
  }
  __syncthreads();
  if (top + x < n && left + y < n) {
    out[(left + y) * n + top + x] = tile[x][y];
  }
}

/// Weighs 5 cells down a column, for the rows below `limit`. The block's rows take them in turn.
template <int limit>
__device__ void filter_down(const int* in, int* out) {
  __shared__ int tile[28][32];
  const int x = threadIdx.x;
  for (int y = threadIdx.y; y < 28; y += blockDim.y) {
    tile[y][x] = in[y * 32 + x];
  }
  __syncthreads();

#pragma unroll 1
  for (int y = threadIdx.y; y < limit; y += 6) {
    int sum = 0;
#pragma unroll
    for (int k = 0; k < 5; k++) {
      sum += tile[y + k][x] * (k + 2);
    }
    out[y * 32 + x] = sum;
  }
}

extern "C" __global__ void filter_24(const int* in, int* out) {
  filter_down<24>(in, out);
}

/// The first two rows of threads take different numbers of rounds.
extern "C" __global__ void filter_19(const int* in, int* out) {
  filter_down<19>(in, out);
}
