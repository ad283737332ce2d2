kernel void matmul(int n, IN(float) a, IN(float) b, OUT(float) c) {
  local float tile_a[16][16];
  local float tile_b[16][16];
  size_t tx = get_local_id(0);
  size_t ty = get_local_id(1);
  size_t row = get_global_id(1);
  size_t column = get_global_id(0);
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    tile_a[ty][tx] = a[row * n + t + tx];
    tile_b[ty][tx] = b[(t + ty) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < 16; k++) {
      sum += tile_a[ty][k] * tile_b[k][tx];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void nbody(int n, IN(float4) bodies, OUT(float4) accelerations) {
  size_t i = get_global_id(0);
  float4 own = bodies[i];
  float ax = 0, ay = 0, az = 0;
#pragma unroll 8
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
    float r = 1.0f / sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
    float s = other.w * r * r * r;
    ax += dx * s;
    ay += dy * s;
    az += dz * s;
  }
  accelerations[i] = (float4)(ax, ay, az, 0.f);
}

// A thread's columns are 16 apart, so that neighbouring threads read neighbouring floats.
kernel void sgemm(int n, IN(float) a, IN(float) b, OUT(float) c) {
  local float tile_a[128][8];
  local float tile_b[8][128];
  size_t t = get_local_id(0), tx = t % 16, ty = t / 16;
  size_t top = get_group_id(1) * 128, left = get_group_id(0) * 128;
  float sums[8][8] = {};

  for (int k0 = 0; k0 < n; k0 += 8) {
#pragma unroll
    for (int p = 0; p < 4; p++) {
      tile_a[t / 8 + 32 * p][t % 8] = a[(top + t / 8 + 32 * p) * n + k0 + t % 8];
      tile_b[t / 128 + 2 * p][t % 128] = b[(k0 + t / 128 + 2 * p) * n + left + t % 128];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < 8; i++) {
#pragma unroll
      for (int j = 0; j < 8; j++) {
#pragma unroll
        for (int k = 0; k < 8; k++) {
          sums[i][j] += tile_a[ty * 8 + i][k] * tile_b[k][tx + 16 * j];
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int i = 0; i < 8; i++) {
#pragma unroll
    for (int j = 0; j < 8; j++) {
      c[(top + ty * 8 + i) * n + left + tx + 16 * j] = sums[i][j];
    }
  }
}

WARPS kernel void gemv(int rows, int w, IN(float) a, IN(float) x, OUT(float) y) {
  size_t row = get_group_id(0) * 8 + get_sub_group_id();
  size_t lane = get_sub_group_local_id();
  float sum = 0;
  for (size_t first = 0; first < w; first += 32) {
    sum += a[row * w + first + lane] * x[first + lane];
  }
  y[row] = sub_group_reduce_add(sum);
}

kernel void kmeans(int n, int k, int axes, IN(float) points, IN(float) centres, OUT(int) nearest) {
  size_t i = get_global_id(0);
  float least = 1e30f;
  int best = 0;
  for (long centre = 0; centre < k; centre++) {
    float distance = 0;
#pragma unroll 4
    for (long axis = 0; axis < axes; axis++) {
      float d = points[axis * n + i] - centres[centre * axes + axis];
      distance += d * d;
    }
    best = distance < least ? (int)centre : best;
    least = distance < least ? distance : least;
  }
  nearest[i] = best;
}
