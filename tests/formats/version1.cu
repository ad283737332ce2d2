// The source of the files beside it, which were built with --name-expr 'reverse<int>'.

__constant__ int offset = 7;

template <class T>
__global__ void reverse(float scale, T* x) {
  __shared__ T staged[64];
  staged[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = scale * staged[63 - threadIdx.x] + offset;
}
