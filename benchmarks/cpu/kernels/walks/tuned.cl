kernel void sparse_rows(int n, IN(int) starts, IN(int) columns, IN(float) entries, IN(float) x,
                        OUT(float) y) {
  size_t row = get_global_id(0);
  float sum = 0;
  for (long j = starts[row], end = starts[row + 1]; j < end; j++) {
    sum += entries[j] * x[columns[j]];
  }
  y[row] = sum;
}

kernel void bfs_step(int n, int level, IN(int) starts, IN(int) neighbours, IN(int) levels,
                     OUT(int) reached) {
  size_t vertex = get_global_id(0);
  if (levels[vertex] == level) {
    for (int edge = starts[vertex], end = starts[vertex + 1]; edge < end; edge++) {
      int other = neighbours[edge];
      if (levels[other] < 0) {
        reached[other] = 1;
      }
    }
  }
}

kernel void binary_search(int n, int size, IN(int) sorted, IN(int) keys, OUT(int) places) {
  size_t i = get_global_id(0);
  int key = keys[i], low = 0, high = size;
  while (low < high) {
    int middle = (low + high) >> 1;
    bool below = sorted[middle] < key;
    low = below ? middle + 1 : low;
    high = below ? high : middle;
  }
  places[i] = low;
}

kernel void hash_lookup(int n, int bits, IN(uint) table, IN(uint) keys, OUT(int) slots) {
  size_t i = get_global_id(0);
  uint key = keys[i];
  int slot = (key * 0x9e3779b1u) >> (32 - bits);
  uint found = table[slot];
  while (found != key && found != 0) {
    slot = (slot + 1) & ((1 << bits) - 1);
    found = table[slot];
  }
  slots[i] = found == key ? slot : -1;
}
