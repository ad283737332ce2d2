void sparse_rows(int n, const int* restrict starts, const int* restrict columns,
                 const float* restrict entries, const float* restrict x, float* restrict y) {
  for (int row = 0; row < n; row++) {
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++) {
      sum += entries[j] * x[columns[j]];
    }
    y[row] = sum;
  }
}

void bfs_step(int n, int level, const int* restrict starts, const int* restrict neighbours,
              const int* restrict levels, int* restrict reached) {
  for (int vertex = 0; vertex < n; vertex++) {
    if (levels[vertex] != level) {
      continue;
    }
    for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
      if (levels[neighbours[edge]] < 0) {
        reached[neighbours[edge]] = 1;
      }
    }
  }
}

void binary_search(int n, int size, const int* restrict sorted, const int* restrict keys,
                   int* restrict places) {
  for (int i = 0; i < n; i++) {
    int low = 0, high = size;
    while (low < high) {
      int middle = (low + high) / 2;
      if (sorted[middle] < keys[i]) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    places[i] = low;
  }
}

void hash_lookup(int n, int bits, const unsigned* restrict table, const unsigned* restrict keys,
                 int* restrict slots) {
  for (int i = 0; i < n; i++) {
    unsigned slot = (keys[i] * 0x9e3779b1u) >> (32 - bits);
    while (table[slot] != keys[i] && table[slot] != 0) {
      slot = (slot + 1) & ((1u << bits) - 1);
    }
    slots[i] = table[slot] == keys[i] ? (int)slot : -1;
  }
}
