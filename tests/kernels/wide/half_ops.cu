// launch: half_ops --grid 4 --block 128 in:f16.npy out:h.npy:float16:512 out:pairs.npy:float16:1024
// tolerance: 0.002
#include <cuda_fp16.h>
extern "C" __global__ void half_ops(const __half* a, __half* h, __half2* pairs) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  __half x = __hfma(a[i], a[i], __float2half(1.f));
  if (__hgt(x, __float2half(2.f))) {
    x = __hdiv(x, hexp(a[i]));
  }
  h[i] = hsqrt(x) + a[i];
  __half2 p = reinterpret_cast<const __half2*>(a)[i];
  pairs[i] = __hfma2(p, p, __hmul2(p, __halves2half2(x, x)));
}
