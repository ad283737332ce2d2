// Kernels whose addresses and trip counts depend on the data.

// A sparse matrix in compressed rows times a vector, one thread to a row.
extern "C" __global__ void sparse_rows(int n, const int* starts, const int* columns,
                                       const float* entries, const float* x, float* y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < n) {
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++) {
      sum += entries[j] * x[columns[j]];
    }
    y[row] = sum;
  }
}

// One step of a breadth-first search: marks the unvisited neighbours of the vertices at `level`.
extern "C" __global__ void bfs_step(int n, int level, const int* starts, const int* neighbours,
                                    const int* levels, int* reached) {
  int vertex = blockIdx.x * blockDim.x + threadIdx.x;
  if (vertex < n && levels[vertex] == level) {
    for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
      int other = neighbours[edge];
      if (levels[other] < 0) {
        reached[other] = 1;
      }
    }
  }
}

// The first place in `sorted` that is not below each key.
extern "C" __global__ void binary_search(int n, int size, const int* sorted, const int* keys,
                                         int* places) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) {
    return;
  }
  int key = keys[i], low = 0, high = size;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  places[i] = low;
}

// Each key's slot in a table of 2^bits with linear probing, or -1. An empty slot holds 0.
extern "C" __global__ void hash_lookup(int n, int bits, const unsigned* table, const unsigned* keys,
                                       int* slots) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) {
    return;
  }
  unsigned key = keys[i];
  unsigned slot = (key * 0x9e3779b1u) >> (32 - bits);
  while (true) {
    unsigned found = table[slot];
    if (found == key) {
      slots[i] = slot;
      return;
    }
    if (found == 0) {
      slots[i] = -1;
      return;
    }
    slot = (slot + 1) & ((1u << bits) - 1);
  }
}
