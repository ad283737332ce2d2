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
