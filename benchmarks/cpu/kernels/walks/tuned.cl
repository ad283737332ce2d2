kernel void sparse_rows(int n, IN(int) starts, IN(int) columns, IN(float) entries, IN(float) x,
                        OUT(float) y) {
  size_t row = get_global_id(0);
  float sum = 0;
  for (long j = starts[row], end = starts[row + 1]; j < end; j++) {
    sum += entries[j] * x[columns[j]];
  }
  y[row] = sum;
}
