// launch: atomics --grid 16 --block 256 in:i32.npy out:i.npy:int32:6 out:f.npy:float32:1 out:d.npy:float64:1 out:u.npy:uint64:1
// tolerance: 0
extern "C" __global__ void atomics(const int* x, int* i, float* f, double* d,
                                   unsigned long long* u) {
  int v = x[blockIdx.x * blockDim.x + threadIdx.x];
  atomicMax(i, v);
  atomicMin(i + 1, v);
  atomicXor(i + 2, v);
  atomicOr(i + 3, 1 << (v & 15));
  atomicInc((unsigned*)i + 4, 100u);
  for (int seen = i[5], was; (was = atomicCAS(i + 5, seen, seen + v)) != seen;) {
    seen = was;
  }
  atomicAdd(f, float(v));
  atomicAdd(d, double(v));
  atomicAdd(u, 1ull << 33);
}
