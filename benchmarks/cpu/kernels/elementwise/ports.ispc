export void saxpy(uniform int n, uniform float a, const uniform float x[], uniform float y[]) {
  foreach (i = 0 ... n) {
    y[i] = a * x[i] + y[i];
  }
}

static inline float normal_cdf(float d) {
  float k = 1.f / (1.f + 0.2316419f * abs(d));
  float series =
      k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
  float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1.f - tail : tail;
}

export void black_scholes(uniform int n, const uniform float spot[], const uniform float strike[],
                          const uniform float years[], uniform float call[]) {
  const uniform float rate = 0.02f, volatility = 0.3f;
  foreach (i = 0 ... n) {
    float spread = volatility * sqrt(years[i]);
    float drift = (rate + 0.5f * volatility * volatility) * years[i];
    float d = (log(spot[i] / strike[i]) + drift) / spread;
    call[i] = spot[i] * normal_cdf(d) - strike[i] * exp(-rate * years[i]) * normal_cdf(d - spread);
  }
}

export void mandelbrot(uniform int w, uniform int h, uniform int limit, uniform int depths[]) {
  for (uniform int py = 0; py < h; py++) {
    foreach (px = 0 ... w) {
      float cr = -2.f + 3.f * px / w, ci = -1.f + 2.f * py / h, x = 0, y = 0;
      int depth = 0;
      while (and(depth < limit, x * x + y * y < 4.f)) {
        // Nothing reads the point of a lane that has left, so it needs no blend.
        unmasked {
          float next = x * x - y * y + cr;
          y = 2.f * x * y + ci;
          x = next;
        }
        depth++;
      }
      depths[py * w + px] = depth;
    }
  }
}

// A grid-stride loop is what `foreach` means.
export void saxpy_strided(uniform int n, uniform float a, const uniform float x[],
                          uniform float y[]) {
  foreach (i = 0 ... n) {
    y[i] = a * x[i] + y[i];
  }
}

static inline unsigned int rotate_left(unsigned int x, uniform int bits) {
  return (x << bits) | (x >> (32 - bits));
}

export void murmur(uniform int n, uniform int words, const uniform unsigned int keys[],
                   uniform unsigned int hashes[]) {
  foreach (i = 0 ... n) {
    unsigned int h = 0;
    for (uniform int j = 0; j < words; j++) {
      h ^= rotate_left(keys[i * words + j] * 0xcc9e2d51u, 15) * 0x1b873593u;
      h = rotate_left(h, 13) * 5 + 0xe6546b64u;
    }
    h ^= 4 * words;
    h = (h ^ (h >> 16)) * 0x85ebca6bu;
    h = (h ^ (h >> 13)) * 0xc2b2ae35u;
    hashes[i] = h ^ (h >> 16);
  }
}
