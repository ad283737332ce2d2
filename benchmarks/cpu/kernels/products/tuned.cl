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
