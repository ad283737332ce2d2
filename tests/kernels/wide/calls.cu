// launch: calls --grid 2 --block 64 inout:f32.npy
// tolerance: 1e-06
struct S {
  __device__ virtual float f(float x) const = 0;
};
struct A : S {
  __device__ float f(float x) const override { return x * 2; }
};
struct B : S {
  __device__ float f(float x) const override { return x + 1; }
};
__device__ float neg(float x) {
  return -x;
}
__device__ float sq(float x) {
  return x * x;
}
__device__ float (*table[2])(float) = {neg, sq};
__device__ __noinline__ int fib(int n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}
extern "C" __global__ void calls(float* x) {
  A a;
  B b;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  const S* s = x[i] > 0 ? (S*)&a : (S*)&b;
  x[i] = table[i & 1](s->f(x[i])) + fib(i & 7);
}
