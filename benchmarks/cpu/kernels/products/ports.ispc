export void matmul(uniform int n, const uniform float a[], const uniform float b[],
                   uniform float c[]) {
  uniform float tile_a[16][16], tile_b[16][16], sums[16][16];
  for (uniform int top = 0; top < n; top += 16) {
    for (uniform int left = 0; left < n; left += 16) {
      memset(sums, 0, sizeof(sums));

      for (uniform int t = 0; t < n; t += 16) {
        for (uniform int ty = 0; ty < 16; ty++) {
          foreach (tx = 0 ... 16) {
            tile_a[ty][tx] = a[(top + ty) * n + t + tx];
            tile_b[ty][tx] = b[(t + ty) * n + left + tx];
          }
        }
        for (uniform int ty = 0; ty < 16; ty++) {
          foreach (tx = 0 ... 16) {
            float sum = sums[ty][tx];
            for (uniform int k = 0; k < 16; k++) {
              sum += tile_a[ty][k] * tile_b[k][tx];
            }
            sums[ty][tx] = sum;
          }
        }
      }

      for (uniform int ty = 0; ty < 16; ty++) {
        foreach (tx = 0 ... 16) {
          c[(top + ty) * n + left + tx] = sums[ty][tx];
        }
      }
    }
  }
}

// ISPC's fast maths does not find the reciprocal square root by itself.
static inline float inverse_root(float x) {
#ifdef FAST_MATH
  return rsqrt(x);
#else
  return 1.f / sqrt(x);
#endif
}

export void nbody(uniform int n, const uniform float bodies[][4],
                  uniform float accelerations[][4]) {
  foreach (i = 0 ... n) {
    float x = bodies[i][0], y = bodies[i][1], z = bodies[i][2];
    float ax = 0, ay = 0, az = 0;
    for (uniform int j = 0; j < n; j++) {
      float dx = bodies[j][0] - x, dy = bodies[j][1] - y, dz = bodies[j][2] - z;
      float r = inverse_root(dx * dx + dy * dy + dz * dz + 0.01f);
      float s = bodies[j][3] * r * r * r;
      ax += dx * s;
      ay += dy * s;
      az += dz * s;
    }
    accelerations[i][0] = ax;
    accelerations[i][1] = ay;
    accelerations[i][2] = az;
    accelerations[i][3] = 0;
  }
}

// The lanes are `tx`. B's tile and the threads' sums have it as their last index, so that the
// product needs no gather. A thread's 64 sums fit no register file, so it takes a column at a time.
export void sgemm(uniform int n, const uniform float a[], const uniform float b[],
                  uniform float c[]) {
  uniform float tile_a[128][8], tile_b[8][8][16], sums[128][8][16];
  for (uniform int top = 0; top < n; top += 128) {
    for (uniform int left = 0; left < n; left += 128) {
      memset(sums, 0, sizeof(sums));

      for (uniform int k0 = 0; k0 < n; k0 += 8) {
        for (uniform int row = 0; row < 128; row++) {
          foreach (k = 0 ... 8) {
            tile_a[row][k] = a[(top + row) * n + k0 + k];
          }
        }
        for (uniform int k = 0; k < 8; k++) {
          for (uniform int j = 0; j < 8; j++) {
            foreach (tx = 0 ... 16) {
              tile_b[k][j][tx] = b[(k0 + k) * n + left + tx * 8 + j];
            }
          }
        }

        for (uniform int ty = 0; ty < 16; ty++) {
          for (uniform int j = 0; j < 8; j++) {
            foreach (tx = 0 ... 16) {
              for (uniform int i = 0; i < 8; i++) {
                float sum = sums[ty * 8 + i][j][tx];
                for (uniform int k = 0; k < 8; k++) {
                  sum += tile_a[ty * 8 + i][k] * tile_b[k][j][tx];
                }
                sums[ty * 8 + i][j][tx] = sum;
              }
            }
          }
        }
      }

      for (uniform int row = 0; row < 128; row++) {
        foreach (x = 0 ... 128) {
          c[(top + row) * n + left + x] = sums[row][x & 7][x >> 3];
        }
      }
    }
  }
}

// The gang stands for the warp.
export void gemv(uniform int rows, uniform int w, const uniform float a[], const uniform float x[],
                 uniform float y[]) {
  for (uniform int row = 0; row < rows; row++) {
    float sum = 0;
    foreach (i = 0 ... w) {
      sum += a[row * w + i] * x[i];
    }
    y[row] = reduce_add(sum);
  }
}

export void kmeans(uniform int n, uniform int k, uniform int axes, const uniform float points[],
                   const uniform float centres[], uniform int nearest[]) {
  foreach (i = 0 ... n) {
    float least = 1e30f;
    int best = 0;
    for (uniform int centre = 0; centre < k; centre++) {
      float distance = 0;
      for (uniform int axis = 0; axis < axes; axis++) {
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
}
