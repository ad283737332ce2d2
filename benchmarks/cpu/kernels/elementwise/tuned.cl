kernel void saxpy(int n, float a, IN(float) x, OUT(float) y) {
  size_t i = get_global_id(0);
  y[i] = a * x[i] + y[i];
}

float normal_cdf(float d) {
  float k = 1.f / (1.f + 0.2316419f * fabs(d));
  float series =
      k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
  float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1.f - tail : tail;
}

kernel void black_scholes(int n, IN(float) spot, IN(float) strike, IN(float) years,
                          OUT(float) call) {
  const float rate = 0.02f, volatility = 0.3f;
  size_t i = get_global_id(0);
  float spread = volatility * sqrt(years[i]);
  float drift = (rate + 0.5f * volatility * volatility) * years[i];
  float d = (log(spot[i] / strike[i]) + drift) / spread;
  call[i] = spot[i] * normal_cdf(d) - strike[i] * exp(-rate * years[i]) * normal_cdf(d - spread);
}

kernel void mandelbrot(int w, int h, int limit, OUT(int) depths) {
  size_t px = get_global_id(0);
  size_t py = get_global_id(1);
  float cr = -2.f + 3.f * (int)px / w, ci = -1.f + 2.f * (int)py / h, x = 0, y = 0;
  int depth = 0;
#pragma unroll 4
  while (depth < limit && x * x + y * y < 4.f) {
    float next = x * x - y * y + cr;
    y = 2.f * x * y + ci;
    x = next;
    depth++;
  }
  depths[py * w + px] = depth;
}

// The barrier makes a whole work-group take each round together.
kernel void saxpy_strided(int n, float a, IN(float) x, OUT(float) y) {
  for (size_t first = 0; first < n; first += get_global_size(0)) {
    size_t i = first + get_global_id(0);
    y[i] = a * x[i] + y[i];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

kernel void murmur(int n, int words, IN(uint) keys, OUT(uint) hashes) {
  size_t i = get_global_id(0);
  uint h = 0;
  for (int j = 0; j < words; j++) {
    h ^= rotate(keys[i * words + j] * 0xcc9e2d51u, 15u) * 0x1b873593u;
    h = rotate(h, 13u) * 5 + 0xe6546b64u;
  }
  h ^= 4 * words;
  h = (h ^ (h >> 16)) * 0x85ebca6bu;
  h = (h ^ (h >> 13)) * 0xc2b2ae35u;
  hashes[i] = h ^ (h >> 16);
}
