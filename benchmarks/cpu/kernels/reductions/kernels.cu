// Kernels whose threads combine their values, by barriers, shuffles or atomics.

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

// A grid-stride loop, a tree in each block, and one atomic addition for each block.
extern "C" __global__ void dot_product(int n, const float* x, const float* y, float* total) {
  __shared__ float s[256];
  int t = threadIdx.x;
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) {
    sum += x[i] * y[i];
  }
  s[t] = sum;
  __syncthreads();
  for (int k = blockDim.x / 2; k > 0; k >>= 1) {
    if (t < k) {
      s[t] += s[t + k];
    }
    __syncthreads();
  }
  if (t == 0) {
    atomicAdd(total, s[0]);
  }
}

__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset >>= 1) {
    value += __shfl_xor_sync(~0u, value, offset);
  }
  return value;
}

__device__ float warp_max(float value) {
  for (int offset = 16; offset > 0; offset >>= 1) {
    value = fmaxf(value, __shfl_xor_sync(~0u, value, offset));
  }
  return value;
}

// A block for each row, striding over the rows, with two block-wide sums by shuffles.
extern "C" __global__ void layernorm(int rows, int w, const float* x, const float* gain,
                                     const float* bias, float* y) {
  __shared__ float parts[64];
  unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    float sum = 0;
    for (int i = threadIdx.x; i < w; i += blockDim.x) {
      sum += x[row * w + i];
    }
    sum = warp_sum(sum);
    if (lane == 0) {
      parts[warp] = sum;
    }
    __syncthreads();
    sum = 0;
    for (int i = lane; i < blockDim.x / 32; i += 32) {
      sum += parts[i];
    }
    float mean = warp_sum(sum) / w;
    __syncthreads();

    float squares = 0;
    for (int i = threadIdx.x; i < w; i += blockDim.x) {
      float d = x[row * w + i] - mean;
      squares += d * d;
    }
    squares = warp_sum(squares);
    if (lane == 0) {
      parts[warp] = squares;
    }
    __syncthreads();
    squares = 0;
    for (int i = lane; i < blockDim.x / 32; i += 32) {
      squares += parts[i];
    }
    float scale = rsqrtf(warp_sum(squares) / w + 1e-5f);
    __syncthreads();

    for (int i = threadIdx.x; i < w; i += blockDim.x) {
      y[row * w + i] = (x[row * w + i] - mean) * scale * gain[i] + bias[i];
    }
  }
}

// One warp to a row.
extern "C" __global__ void softmax(int rows, int w, const float* x, float* y) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int lane = threadIdx.x % 32;
  if (row >= rows) {
    return;
  }
  float most = -1e30f;
  for (int i = lane; i < w; i += 32) {
    most = fmaxf(most, x[row * w + i]);
  }
  most = warp_max(most);

  float sum = 0;
  for (int i = lane; i < w; i += 32) {
    float e = expf(x[row * w + i] - most);
    y[row * w + i] = e;
    sum += e;
  }
  float scale = 1.f / warp_sum(sum);

  for (int i = lane; i < w; i += 32) {
    y[row * w + i] *= scale;
  }
}
