// Kernels whose threads share nothing.

extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    y[i] = a * x[i] + y[i];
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

extern "C" __global__ void saxpy_strided(int n, float a, const float* x, float* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    y[i] = a * x[i] + y[i];
  }
}

__device__ unsigned rotate_left(unsigned x, int bits) {
  return (x << bits) | (x >> (32 - bits));
}

// Appleby's MurmurHash3 of keys that are `words` long, one thread to a key.
extern "C" __global__ void murmur(int n, int words, const unsigned* keys, unsigned* hashes) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) {
    return;
  }
  unsigned h = 0;
  for (int j = 0; j < words; j++) {
    h ^= rotate_left(keys[i * words + j] * 0xcc9e2d51u, 15) * 0x1b873593u;
    h = rotate_left(h, 13) * 5 + 0xe6546b64u;
  }
  h ^= 4 * words;
  h = (h ^ (h >> 16)) * 0x85ebca6bu;
  h = (h ^ (h >> 13)) * 0xc2b2ae35u;
  hashes[i] = h ^ (h >> 16);
}
