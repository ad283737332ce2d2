// The source of variants1.kpk, with the variants of variants1.json.
template <int STEP>
__global__ void number(int n, int* x) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * STEP;
  for (int i = first; i < first + STEP && i < n; ++i) {
    x[i] = i + OFFSET;
  }
}
