// launch: nbody --grid 8 --block 128 1000 in:g32.npy out:acc.npy:float32:4096
// tolerance: 0.0001
extern "C" __global__ void nbody(int n, const float4* p, float4* acc) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) {
    return;
  }
  float4 me = p[i];
  float ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; j++) {
    float4 q = p[j];
    float dx = q.x - me.x, dy = q.y - me.y, dz = q.z - me.z;
    float r = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f), s = q.w * r * r * r;
    ax += dx * s;
    ay += dy * s;
    az += dz * s;
  }
  acc[i] = make_float4(ax, ay, az, 0.f);
}
