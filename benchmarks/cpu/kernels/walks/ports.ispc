export void sparse_rows(uniform int n, const uniform int starts[], const uniform int columns[],
                        const uniform float entries[], const uniform float x[], uniform float y[]) {
  foreach (row = 0 ... n) {
    float sum = 0;
    for (int j = starts[row], end = starts[row + 1]; j < end; j++) {
      sum += entries[j] * x[columns[j]];
    }
    y[row] = sum;
  }
}

export void bfs_step(uniform int n, uniform int level, const uniform int starts[],
                     const uniform int neighbours[], const uniform int levels[],
                     uniform int reached[]) {
  foreach (vertex = 0 ... n) {
    if (levels[vertex] == level) {
      for (int edge = starts[vertex], end = starts[vertex + 1]; edge < end; edge++) {
        int other = neighbours[edge];
        if (levels[other] < 0) {
          reached[other] = 1;
        }
      }
    }
  }
}

export void binary_search(uniform int n, uniform int size, const uniform int sorted[],
                          const uniform int keys[], uniform int places[]) {
  foreach (i = 0 ... n) {
    int key = keys[i], low = 0, high = size;
    while (low < high) {
      int middle = (low + high) >> 1;
      if (sorted[middle] < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    places[i] = low;
  }
}

export void hash_lookup(uniform int n, uniform int bits, const uniform unsigned int table[],
                        const uniform unsigned int keys[], uniform int slots[]) {
  foreach (i = 0 ... n) {
    unsigned int key = keys[i];
    int slot = (key * 0x9e3779b1u) >> (32 - bits);
    unsigned int found = table[slot];
    while (and(found != key, found != 0)) {
      slot = (slot + 1) & ((1 << bits) - 1);
      found = table[slot];
    }
    slots[i] = found == key ? slot : -1;
  }
}
