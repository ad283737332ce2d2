// Kernels with the variants of variants.json. There is no STEP unless a variant gives it.

// A block, or a cluster of BLOCKS, adds a row to its sum.
template <int THREADS, int BLOCKS>
__global__ void row_sum(int columns, const float* x, float* sums) {
  extern __shared__ float partial[];
  float sum = 0;
  for (int column = blockIdx.y * THREADS + threadIdx.x; column < columns;
       column += THREADS * BLOCKS) {
    sum += x[blockIdx.x * columns + column];
  }
  partial[threadIdx.x] = sum;
  __syncthreads();

  if (threadIdx.x == 0) {
    for (int thread = 1; thread < THREADS; ++thread) {
      sum += partial[thread];
    }
    atomicAdd(&sums[blockIdx.x], sum);
  }
}

// Each thread counts STEP elements up. `seen` tells which variant ran.
__global__ void count_up(int n, int* counts, int* seen) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * STEP;
  for (int i = first; i < first + STEP && i < n; ++i) {
    counts[i] += 1;
  }
  if (first == 0) {
    seen[0] = STEP;
    seen[1] = gridDim.x;
    seen[2] = blockDim.x;
  }
}

// Its default differs in STEP from that of count_up.
__global__ void step_of(int* step) {
  *step = STEP;
}

// Its variants give whatever results a test wants of them.
__global__ void pick(int bytes, const void* first, const void* second, void* out) {
  const char* from = static_cast<const char*>(blockDim.x == 1 ? first : second);
  for (int i = threadIdx.x; i < bytes; i += blockDim.x) {
    static_cast<char*>(out)[i] = from[i];
  }
}

struct Queue {
  int* length;
  int* items;
};

// A second launch on the same queue would write past its end.
__global__ void append(Queue queue) {
  queue.items[atomicAdd(queue.length, 1)] = 7;
}

__global__ void append_through(int** parts) {
  parts[1][atomicAdd(parts[0], 1)] = blockDim.x;
}
