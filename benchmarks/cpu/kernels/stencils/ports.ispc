export void stencil(uniform int w, uniform int h, const uniform float input[],
                    uniform float out[]) {
  for (uniform int y = 0; y < h; y++) {
    uniform int row = y * w, above = max(y - 1, 0) * w, below = min(y + 1, h - 1) * w;
    foreach (x = 0 ... w) {
      // A clamped index would gather, where these are masked loads.
      float here = input[row + x];
      float left = here, right = here;
      if (x > 0) {
        left = input[row + x - 1];
      }
      if (x < w - 1) {
        right = input[row + x + 1];
      }
      out[row + x] = 0.6f * here + 0.1f * (left + right + input[above + x] + input[below + x]);
    }
  }
}

export void transpose(uniform int w, uniform int h, const uniform float input[],
                      uniform float out[]) {
  uniform float tile[32][33];
  for (uniform int top = 0; top < h; top += 32) {
    for (uniform int left = 0; left < w; left += 32) {
      for (uniform int y = 0; y < 32; y++) {
        foreach (x = 0 ... 32) {
          tile[y][x] = input[(top + y) * w + left + x];
        }
      }
      for (uniform int y = 0; y < 32; y++) {
        foreach (x = 0 ... 32) {
          out[(left + y) * h + top + x] = tile[x][y];
        }
      }
    }
  }
}

// The threads of eight rows, which is a row of blocks, take each step along z together.
export void stencil_3d(uniform int n, const uniform float input[], uniform float out[]) {
  uniform int plane = n * n;
  for (uniform int top = 0; top < n; top += 8) {
    for (uniform int z = 1; z < n - 1; z++) {
      for (uniform int y = max(top, 1); y < min(top + 8, n - 1); y++) {
        foreach (x = 1 ... n - 1) {
          int i = z * plane + y * n + x;
          float around = input[i - 1] + input[i + 1] + input[i - n] + input[i + n] +
                         input[i - plane] + input[i + plane];
          out[i] = 0.4f * input[i] + 0.1f * around;
        }
      }
    }
  }
}

export void convolve_rows(uniform int w, uniform int h, const uniform float taps[],
                          const uniform float input[], uniform float out[]) {
  uniform float tile[8][128 + 16];
  for (uniform int top = 0; top < h; top += 8) {
    for (uniform int left = 0; left < w; left += 128) {
      for (uniform int ty = 0; ty < 8; ty++) {
        foreach (i = 0 ... 128 + 16) {
          int x = left + i - 8;
          float value = 0;
          if (and(x >= 0, x < w)) {
            value = input[(top + ty) * w + x];
          }
          tile[ty][i] = value;
        }
      }

      for (uniform int ty = 0; ty < 8; ty++) {
        foreach (i = 0 ... 128) {
          float sum = 0;
#pragma unroll
          for (uniform int k = 0; k < 17; k++) {
            sum += taps[k] * tile[ty][i + k];
          }
          out[(top + ty) * w + left + i] = sum;
        }
      }
    }
  }
}

// The lanes are the columns, which are the tile's last index so that nothing is gathered.
export void convolve_columns(uniform int w, uniform int h, const uniform float taps[],
                             const uniform float input[], uniform float out[]) {
  uniform float tile[64 + 16][32];
  for (uniform int top = 0; top < h; top += 64) {
    for (uniform int left = 0; left < w; left += 32) {
      for (uniform int i = 0; i < 64 + 16; i++) {
        uniform int y = top + i - 8;
        foreach (tx = 0 ... 32) {
          tile[i][tx] = y >= 0 && y < h ? input[y * w + left + tx] : 0.f;
        }
      }

      for (uniform int i = 0; i < 64; i++) {
        foreach (tx = 0 ... 32) {
          float sum = 0;
#pragma unroll
          for (uniform int k = 0; k < 17; k++) {
            sum += taps[k] * tile[i + k][tx];
          }
          out[(top + i) * w + left + tx] = sum;
        }
      }
    }
  }
}
