// kernels.cu in OpenCL C, line for line.

kernel void saxpy(int n, float a, global const float* x, global float* y) {
  int i = get_global_id(0);
  if (i < n) {
    y[i] = a * x[i] + y[i];
  }
}

kernel void matmul(int n, global const float* a, global const float* b, global float* c) {
  local float tile_a[16][16];
  local float tile_b[16][16];
  int tx = get_local_id(0);
  int ty = get_local_id(1);
  int row = get_group_id(1) * 16 + ty;
  int column = get_group_id(0) * 16 + tx;
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    tile_a[ty][tx] = a[row * n + t + tx];
    tile_b[ty][tx] = b[(t + ty) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++) {
      sum += tile_a[ty][k] * tile_b[k][tx];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void reduce(int n, global const float* x, global float* sums) {
  local float s[256];
  int t = get_local_id(0);
  int i = get_global_id(0);
  s[t] = i < n ? x[i] : 0.f;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = get_local_size(0) / 2; k > 0; k >>= 1) {
    if (t < k) {
      s[t] += s[t + k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) {
    sums[get_group_id(0)] = s[0];
  }
}

kernel void nbody(int n, global const float4* bodies, global float4* accelerations) {
  int i = get_global_id(0);
  if (i >= n) {
    return;
  }
  float4 own = bodies[i];
  float ax = 0, ay = 0, az = 0;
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

kernel void mandelbrot(int w, int h, int limit, global int* depths) {
  int px = get_global_id(0);
  int py = get_global_id(1);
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

kernel void stencil(int w, int h, global const float* in, global float* out) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= w || y >= h) {
    return;
  }
  float around = in[y * w + max(x - 1, 0)] + in[y * w + min(x + 1, w - 1)] +
                 in[max(y - 1, 0) * w + x] + in[min(y + 1, h - 1) * w + x];
  out[y * w + x] = 0.6f * in[y * w + x] + 0.1f * around;
}

kernel void transpose(int w, int h, global const float* in, global float* out) {
  local float tile[32][33];
  int x = get_group_id(0) * 32 + get_local_id(0);
  int y = get_group_id(1) * 32 + get_local_id(1);
  for (int j = 0; j < 32; j += 8) {
    if (x < w && y + j < h) {
      tile[get_local_id(1) + j][get_local_id(0)] = in[(y + j) * w + x];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  x = get_group_id(1) * 32 + get_local_id(0);
  y = get_group_id(0) * 32 + get_local_id(1);
  for (int j = 0; j < 32; j += 8) {
    if (x < h && y + j < w) {
      out[(y + j) * h + x] = tile[get_local_id(0)][get_local_id(1) + j];
    }
  }
}

kernel void histogram(int n, global const uchar* bytes, global uint* bins) {
  local uint counts[256];
  counts[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    atomic_add(&counts[bytes[i]], 1u);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[get_local_id(0)], counts[get_local_id(0)]);
}

kernel void scan(int n, global const int* in, global int* out) {
  local int s[256];
  int t = get_local_id(0);
  int i = get_global_id(0);
  s[t] = i < n ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 1; k < get_local_size(0); k *= 2) {
    int before = t >= k ? s[t - k] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    s[t] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < n) {
    out[i] = s[t];
  }
}

kernel void sparse_rows(int n, global const int* starts, global const int* columns,
                        global const float* entries, global const float* x, global float* y) {
  int row = get_global_id(0);
  if (row < n) {
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++) {
      sum += entries[j] * x[columns[j]];
    }
    y[row] = sum;
  }
}

float normal_cdf(float d) {
  float k = 1.f / (1.f + 0.2316419f * fabs(d));
  float series =
      k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
  float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1.f - tail : tail;
}

kernel void black_scholes(int n, global const float* spot, global const float* strike,
                          global const float* years, global float* call) {
  const float rate = 0.02f, volatility = 0.3f;
  int i = get_global_id(0);
  if (i < n) {
    float spread = volatility * sqrt(years[i]);
    float drift = (rate + 0.5f * volatility * volatility) * years[i];
    float d = (log(spot[i] / strike[i]) + drift) / spread;
    call[i] = spot[i] * normal_cdf(d) - strike[i] * exp(-rate * years[i]) * normal_cdf(d - spread);
  }
}
