// launch: mandel --grid 4,4 --block 32,16 100 60 200 out:depth.npy:int32:6000
// tolerance: 0
// Each product and sum is rounded on its own, so the counts are exact on every device.
extern "C" __global__ void mandel(int w, int h, int limit, int* out) {
  int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
  if (px >= w || py >= h) {
    return;
  }
  float cr = __fadd_rn(-2.f, 3.f * px / w), ci = __fadd_rn(-1.f, 2.f * py / h), x = 0, y = 0;
  int it = 0;
  while (it < limit && __fmaf_rn(x, x, __fmul_rn(y, y)) < 4.f) {
    float t = __fmaf_rn(x, x, __fmaf_rn(-y, y, cr));
    y = __fmaf_rn(2.f * x, y, ci);
    x = t;
    it++;
  }
  out[py * w + px] = it;
}
