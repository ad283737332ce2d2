// Kernels whose loops read or write memory slowly, unless the compiler rewrites them.

/// Each thread weighs its own row, or column, against each of several others.
extern "C" __global__ void best_match(int others, int length, int across, int along,
                                      const int* lengths, const int* in, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int own_length = max(min(length, lengths[i]), 1);
  int best = 0;
  for (int other = 0; other < others; other++) {
    int sum = 0;
    for (int j = 0; j < own_length; j++) {
      sum += in[i * across + j * along] * in[other * length + j];
    }
    best = max(best, sum);
  }
  out[i] = best;
}

/// For each odd element that its edges lead to, a thread notes the last such edge.
extern "C" __global__ void last_odd(const int* starts, const int* in, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int* own = out + i * 8;
  for (int edge = starts[i]; edge < starts[i + 1]; edge++) {
    const int other = in[edge];
    if (in[other] & 1) {
      own[other] = edge;
    }
  }
}

/// Each thread but those at the sides goes down a column, and keeps the last two cells.
extern "C" __global__ void march(int rows, int width, const int* in, int* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x < 1 || x >= width - 1) {
    return;
  }

  int above = in[x], here = in[width + x];
  for (int row = 0, i = width + x; row < rows; row++, i += width) {
    const int below = in[i + width];
    out[i] = (above * 2 + below * 3 + in[i - 1] * in[i + 1]) ^ here;
    above = here;
    here = below;
  }
}

/// A warp sums its row, and then goes over it again.
extern "C" __global__ void cubed_rests(int width, const int* in, int* out) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int sum = 0;
  for (int i = threadIdx.x % 32; i < width; i += 32) {
    sum += in[row * width + i];
  }
  for (int distance = 1; distance < 32; distance *= 2) {
    sum += __shfl_xor_sync(~0u, sum, distance);
  }

  for (int i = threadIdx.x % 32; i < width; i += 32) {
    const int own = in[row * width + i], rest = sum - own;
    out[row * width + i] = rest * rest * rest / 5 ^ own;
  }
}
