// Kernels that combine every row of one input with every row or column of another.

extern "C" __global__ void matmul(int n, const float* a, const float* b, float* c) {
  __shared__ float tile_a[16][16];
  __shared__ float tile_b[16][16];
  int tx = threadIdx.x;
  int ty = threadIdx.y;
  int row = blockIdx.y * 16 + ty;
  int column = blockIdx.x * 16 + tx;
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    tile_a[ty][tx] = a[row * n + t + tx];
    tile_b[ty][tx] = b[(t + ty) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; k++) {
      sum += tile_a[ty][k] * tile_b[k][tx];
    }
    __syncthreads();
  }
  c[row * n + column] = sum;
}

extern "C" __global__ void nbody(int n, const float4* bodies, float4* accelerations) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) {
    return;
  }
  float4 own = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
    float r = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    float s = other.w * r * r * r;
    ax += dx * s;
    ay += dy * s;
    az += dz * s;
  }
  accelerations[i] = make_float4(ax, ay, az, 0.f);
}

// Tiles of 128 x 128 x 8, and 8 x 8 results in each thread's registers.
extern "C" __global__ void sgemm(int n, const float* a, const float* b, float* c) {
  __shared__ float tile_a[8][128];
  __shared__ float tile_b[8][128];
  int t = threadIdx.x, tx = t % 16, ty = t / 16;
  int top = blockIdx.y * 128, left = blockIdx.x * 128;
  float sums[8][8];
  for (int i = 0; i < 8; i++) {
    for (int j = 0; j < 8; j++) {
      sums[i][j] = 0;
    }
  }

  for (int k0 = 0; k0 < n; k0 += 8) {
#pragma unroll
    for (int p = 0; p < 4; p++) {
      tile_a[t % 8][t / 8 + 32 * p] = a[(top + t / 8 + 32 * p) * n + k0 + t % 8];
      tile_b[t / 128 + 2 * p][t % 128] = b[(k0 + t / 128 + 2 * p) * n + left + t % 128];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 8; k++) {
      float from_a[8], from_b[8];
#pragma unroll
      for (int i = 0; i < 8; i++) {
        from_a[i] = tile_a[k][ty * 8 + i];
        from_b[i] = tile_b[k][tx * 8 + i];
      }
#pragma unroll
      for (int i = 0; i < 8; i++) {
#pragma unroll
        for (int j = 0; j < 8; j++) {
          sums[i][j] += from_a[i] * from_b[j];
        }
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < 8; i++) {
#pragma unroll
    for (int j = 0; j < 8; j++) {
      c[(top + ty * 8 + i) * n + left + tx * 8 + j] = sums[i][j];
    }
  }
}

// A matrix times a vector, one warp to a row.
extern "C" __global__ void gemv(int rows, int w, const float* a, const float* x, float* y) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int lane = threadIdx.x % 32;
  if (row >= rows) {
    return;
  }
  float sum = 0;
  for (int i = lane; i < w; i += 32) {
    sum += a[row * w + i] * x[i];
  }
  for (int offset = 16; offset > 0; offset >>= 1) {
    sum += __shfl_xor_sync(~0u, sum, offset);
  }
  if (lane == 0) {
    y[row] = sum;
  }
}

// Each point's nearest centre. The points are stored one coordinate after another.
extern "C" __global__ void kmeans(int n, int k, int axes, const float* points, const float* centres,
                                  int* nearest) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) {
    return;
  }
  float least = 1e30f;
  int best = 0;
  for (int centre = 0; centre < k; centre++) {
    float distance = 0;
    for (int axis = 0; axis < axes; axis++) {
      float d = points[axis * n + i] - centres[centre * axes + axis];
      distance += d * d;
    }
    if (distance < least) {
      least = distance;
      best = centre;
    }
  }
  nearest[i] = best;
}
