// Textbook CUDA kernels, written for a GPU. They are never tuned for the CPU target.

extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    y[i] = a * x[i] + y[i];
  }
}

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

extern "C" __global__ void reduce(int n, const float* x, float* sums) {
  __shared__ float s[256];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? x[i] : 0.f;
  __syncthreads();
  for (int k = blockDim.x / 2; k > 0; k >>= 1) {
    if (t < k) {
      s[t] += s[t + k];
    }
    __syncthreads();
  }
  if (t == 0) {
    sums[blockIdx.x] = s[0];
  }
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

extern "C" __global__ void mandelbrot(int w, int h, int limit, int* depths) {
  int px = blockIdx.x * blockDim.x + threadIdx.x;
  int py = blockIdx.y * blockDim.y + threadIdx.y;
  if (px >= w || py >= h) {
    return;
  }
  float cr = -2.f + 3.f * px / w, ci = -1.f + 2.f * py / h, x = 0, y = 0;
  int depth = 0;
  while (depth < limit && x * x + y * y < 4.f) {
    float next = x * x - y * y + cr;
    y = 2.f * x * y + ci;
    x = next;
    depth++;
  }
  depths[py * w + px] = depth;
}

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

extern "C" __global__ void histogram(int n, const unsigned char* bytes, unsigned* bins) {
  __shared__ unsigned counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&counts[bytes[i]], 1u);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

// Hillis and Steele's inclusive scan of each block.
extern "C" __global__ void scan(int n, const int* in, int* out) {
  __shared__ int s[256];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int k = 1; k < blockDim.x; k *= 2) {
    int before = t >= k ? s[t - k] : 0;
    __syncthreads();
    s[t] += before;
    __syncthreads();
  }
  if (i < n) {
    out[i] = s[t];
  }
}

// A sparse matrix in compressed rows times a vector, one thread to a row.
extern "C" __global__ void sparse_rows(int n, const int* starts, const int* columns,
                                       const float* entries, const float* x, float* y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < n) {
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++) {
      sum += entries[j] * x[columns[j]];
    }
    y[row] = sum;
  }
}

// Abramowitz and Stegun, formula 26.2.17.
__device__ float normal_cdf(float d) {
  float k = 1.f / (1.f + 0.2316419f * fabsf(d));
  float series =
      k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
  float tail = 0.39894228f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1.f - tail : tail;
}

extern "C" __global__ void black_scholes(int n, const float* spot, const float* strike,
                                         const float* years, float* call) {
  const float rate = 0.02f, volatility = 0.3f;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float spread = volatility * sqrtf(years[i]);
    float drift = (rate + 0.5f * volatility * volatility) * years[i];
    float d = (logf(spot[i] / strike[i]) + drift) / spread;
    call[i] = spot[i] * normal_cdf(d) - strike[i] * expf(-rate * years[i]) * normal_cdf(d - spread);
  }
}
