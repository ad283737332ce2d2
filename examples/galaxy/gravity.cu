// Gravity between all pairs of bodies. A body is its position, with its mass in w.

__constant__ float softening_squared;

constexpr int tile_size = 256;

// A block of tile_size threads loads a tile of bodies into shared memory, and all its threads use
// it.
__global__ void accelerate(int count, const float4* bodies, float4* accelerations) {
  __shared__ float4 tile[tile_size];
  const int i = blockIdx.x * tile_size + threadIdx.x;
  const float4 self = bodies[min(i, count - 1)];
  float3 sum = {0, 0, 0};
  for (int first = 0; first < count; first += tile_size) {
    const int loaded = first + threadIdx.x;
    tile[threadIdx.x] = loaded < count ? bodies[loaded] : float4{0, 0, 0, 0};
    __syncthreads();
    for (int j = 0; j < tile_size; ++j) {
      const float4 other = tile[j];
      const float3 d = {other.x - self.x, other.y - self.y, other.z - self.z};
      const float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + softening_squared);
      const float pull = other.w * inverse * inverse * inverse;
      sum = {sum.x + d.x * pull, sum.y + d.y * pull, sum.z + d.z * pull};
    }
    __syncthreads();
  }
  if (i < count) {
    accelerations[i] = {sum.x, sum.y, sum.z, 0};
  }
}

__global__ void advance(int count, float dt, const float4* accelerations, float4* velocities,
                        float4* bodies) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    const float4 a = accelerations[i];
    float4& v = velocities[i];
    float4& p = bodies[i];
    v = {v.x + a.x * dt, v.y + a.y * dt, v.z + a.z * dt, 0};
    p = {p.x + v.x * dt, p.y + v.y * dt, p.z + v.z * dt, p.w};
  }
}
