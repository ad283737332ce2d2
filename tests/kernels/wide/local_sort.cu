// launch: local_sort --grid 4 --block 64 in:i32.npy out:median.npy:int32:256
// tolerance: 0
extern "C" __global__ void local_sort(const int* x, int* median) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, n = 3 + i % 13, a[16];
  for (int k = 0; k < n; k++) {
    int v = x[i * 16 + k], j = k;
    for (; j > 0 && a[j - 1] > v; j--) {
      a[j] = a[j - 1];
    }
    a[j] = v;
  }
  median[i] = a[n / 2];
}
