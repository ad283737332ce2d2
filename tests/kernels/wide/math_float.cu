// launch: math_float --grid 2 --block 128 in:g32.npy out:y.npy:float32:3072
// tolerance: 1e-05
extern "C" __global__ void math_float(const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  float y[] = {sinf(x * 1e6f), expf(x),        logf(x),   powf(x, 2.7f),
               tanhf(x),       atan2f(x, 2.f), erff(x),   floorf(-x),
               fmodf(x, .3f),  __sinf(x),      rsqrtf(x), __fdividef(1.f, x)};
  for (int k = 0; k < 12; k++) {
    out[k * 256 + i] = y[k];
  }
}
