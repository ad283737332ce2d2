enum { radius = 8, tap_count = 2 * radius + 1 };

void stencil(int w, int h, const float* restrict in, float* restrict out) {
  for (int y = 0; y < h; y++, out += w) {
    const float* row = in + y * w;
    const float* above = y > 0 ? row - w : row;
    const float* below = y < h - 1 ? row + w : row;
    out[0] = 0.6f * row[0] + 0.1f * (row[0] + row[1] + above[0] + below[0]);
    for (int x = 1; x < w - 1; x++) {
      out[x] = 0.6f * row[x] + 0.1f * (row[x - 1] + row[x + 1] + above[x] + below[x]);
    }
    int last = w - 1;
    out[last] = 0.6f * row[last] + 0.1f * (row[last - 1] + row[last] + above[last] + below[last]);
  }
}

void transpose(int w, int h, const float* restrict in, float* restrict out) {
  for (int x = 0; x < w; x++) {
    for (int y = 0; y < h; y++) {
      out[x * h + y] = in[y * w + x];
    }
  }
}

void stencil_3d(int n, const float* restrict in, float* restrict out) {
  int plane = n * n;
  for (int z = 1; z < n - 1; z++) {
    for (int y = 1; y < n - 1; y++) {
      for (int x = 1; x < n - 1; x++) {
        int i = z * plane + y * n + x;
        float around =
            in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - plane] + in[i + plane];
        out[i] = 0.4f * in[i] + 0.1f * around;
      }
    }
  }
}

void convolve_rows(int w, int h, const float* restrict taps, const float* restrict in,
                   float* restrict out) {
  float padded[w + 2 * radius];
  for (int x = 0; x < w + 2 * radius; x++) {
    padded[x] = 0;
  }
  for (int y = 0; y < h; y++) {
    for (int x = 0; x < w; x++) {
      padded[x + radius] = in[y * w + x];
    }
    for (int x = 0; x < w; x++) {
      float sum = 0;
#pragma GCC unroll 17
      for (int k = 0; k < tap_count; k++) {
        sum += taps[k] * padded[x + k];
      }
      out[y * w + x] = sum;
    }
  }
}

void convolve_columns(int w, int h, const float* restrict taps, const float* restrict in,
                      float* restrict out) {
  for (int y = 0; y < h; y++) {
    for (int x = 0; x < w; x++) {
      out[y * w + x] = 0;
    }
    for (int k = 0; k < tap_count; k++) {
      int source = y + k - radius;
      if (source < 0 || source >= h) {
        continue;
      }
      for (int x = 0; x < w; x++) {
        out[y * w + x] += taps[k] * in[source * w + x];
      }
    }
  }
}
