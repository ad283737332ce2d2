// launch: stencil --grid 4,8 --block 16,8 61 63 in:f64.npy out:next.npy:float64:3843
// tolerance: 1e-14
__constant__ double coef[5] = {0.5, 0.1, 0.15, 0.2, 0.05};
extern "C" __global__ void stencil(int w, int h, const double* __restrict__ in,
                                   double* __restrict__ out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) {
    return;
  }
  out[y * w + x] = coef[0] * in[y * w + x] + coef[1] * in[y * w + max(x - 1, 0)] +
                   coef[2] * in[y * w + min(x + 1, w - 1)] + coef[3] * in[max(y - 1, 0) * w + x] +
                   coef[4] * in[min(y + 1, h - 1) * w + x];
}
