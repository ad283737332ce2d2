// The same algorithms, tuned for PoCL's loop vectoriser: no bounds checks, indices as wide as
// pointers, `restrict`, constant block sizes and unrolled inner loops.

#define IN(type) global const type* restrict
#define OUT(type) global type* restrict

kernel void saxpy(int n, float a, IN(float) x, OUT(float) y) {
  size_t i = get_global_id(0);
  y[i] = a * x[i] + y[i];
}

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

kernel void reduce(int n, IN(float) x, OUT(float) sums) {
  local float s[256];
  size_t t = get_local_id(0);
  s[t] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (size_t k = 128; k > 0; k >>= 1) {
    if (t < k) {
      s[t] += s[t + k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) {
    sums[get_group_id(0)] = s[0];
  }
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

kernel void stencil(int w, int h, IN(float) in, OUT(float) out) {
  long x = get_global_id(0);
  long y = get_global_id(1);
  IN(float) row = in + y * w;
  float around = (x > 0 ? row[x - 1] : row[x]) + (x < w - 1 ? row[x + 1] : row[x]) +
                 in[max(y - 1, 0L) * w + x] + in[min(y + 1, h - 1L) * w + x];
  out[y * w + x] = 0.6f * row[x] + 0.1f * around;
}

kernel void transpose(int w, int h, IN(float) in, OUT(float) out) {
  local float tile[32][33];
  size_t tx = get_local_id(0);
  size_t ty = get_local_id(1);
#pragma unroll
  for (int j = 0; j < 32; j += 8) {
    tile[ty + j][tx] = in[(get_group_id(1) * 32 + ty + j) * w + get_group_id(0) * 32 + tx];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int j = 0; j < 32; j += 8) {
    out[(get_group_id(0) * 32 + ty + j) * h + get_group_id(1) * 32 + tx] = tile[tx][ty + j];
  }
}

// The trip count is the same for all work-items, so PoCL can make their loop the inner one.
kernel void histogram(int n, IN(uchar) bytes, OUT(uint) bins) {
  local uint counts[256];
  counts[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t first = 0; first < n; first += get_global_size(0)) {
    atomic_inc(&counts[bytes[first + get_global_id(0)]]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  atomic_add(&bins[get_local_id(0)], counts[get_local_id(0)]);
}

kernel void scan(int n, IN(int) in, OUT(int) out) {
  local int s[256];
  size_t t = get_local_id(0);
  s[t] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (size_t k = 1; k < 256; k *= 2) {
    int before = t >= k ? s[t - k] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    s[t] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = s[t];
}

kernel void sparse_rows(int n, IN(int) starts, IN(int) columns, IN(float) entries, IN(float) x,
                        OUT(float) y) {
  size_t row = get_global_id(0);
  float sum = 0;
  for (long j = starts[row], end = starts[row + 1]; j < end; j++) {
    sum += entries[j] * x[columns[j]];
  }
  y[row] = sum;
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
