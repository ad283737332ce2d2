// From bodies to a square picture of `side` pixels, which shows -extent to extent.

__global__ void scatter(int count, const float4* bodies, int side, float extent, unsigned* stars) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) {
    return;
  }
  const int x = floorf((bodies[i].x / extent + 1) / 2 * side);
  const int y = floorf((bodies[i].y / extent + 1) / 2 * side);
  if (x >= 0 && x < side && y >= 0 && y < side) {
    atomicAdd(&stars[y * side + x], 1u);
  }
}

constexpr int block_side = 16;
constexpr int radius = 6;
constexpr int patch_side = block_side + 2 * radius;

// Gives each star a halo, from a patch of counts in shared memory. Pixels are blue, green, red.
__global__ void glow(int side, const unsigned* stars, uchar4* pixels) {
  __shared__ float patch[patch_side][patch_side];
  for (int row = threadIdx.y; row < patch_side; row += block_side) {
    for (int column = threadIdx.x; column < patch_side; column += block_side) {
      const int x = blockIdx.x * block_side + column - radius;
      const int y = blockIdx.y * block_side + row - radius;
      patch[row][column] = x >= 0 && x < side && y >= 0 && y < side ? stars[y * side + x] : 0;
    }
  }
  __syncthreads();

  float light = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      light += patch[threadIdx.y + radius + dy][threadIdx.x + radius + dx] /
               (1 + 3.f * (dx * dx + dy * dy));
    }
  }
  const auto channel = [&](float gain) -> unsigned char { return 255 * (1 - expf(-gain * light)); };
  const int x = blockIdx.x * block_side + threadIdx.x;
  const int y = blockIdx.y * block_side + threadIdx.y;
  pixels[y * side + x] = {channel(1.3f), channel(0.75f), channel(0.5f), 255};
}
