// launch: math_double --grid 2 --block 128 in:f64.npy out:y.npy:float64:2048
// tolerance: 1e-13
extern "C" __global__ void math_double(const double* in, double* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double x = in[i];
  double y[] = {sin(x * 1e12), exp(x), log(x), pow(x, 2.7), rsqrt(x), cbrt(x), lgamma(x), round(x)};
  for (int k = 0; k < 8; k++) {
    out[k * 256 + i] = y[k];
  }
}
