// Each comment that names a fault is on the line that the report must give.
#include <assert.h>

__device__ int table[8];

extern "C" __global__ void touch(int* data, int which, int index) {
  __shared__ int first[4], second[4];
  extern __shared__ int dynamic[];
  int local[4] = {};
  first[0] = second[0] = dynamic[0] = 0;
  __syncthreads();
  if (blockIdx.x != 1 || threadIdx.x != 5) {
    return;
  }
  if (which == 0) {
    data[index] = 1;  // buffer
  } else if (which == 1) {
    data[0] = first[index] + second[index & 3];  // shared
  } else if (which == 2) {
    atomicAdd(dynamic + index, 1);  // dynamic
  } else if (which == 3) {
    local[index] = 7;  // local
    data[0] = local[data[1]];
  } else if (which == 4) {
    data[0] = table[index];  // variable
  } else {
    volatile int* heap = (int*)malloc(12);
    heap[index] = 1;  // heap
    free((void*)heap);
  }
}

extern "C" __global__ void insist(const int* data) {
  for (int i = 0; i < 4; i++) {
    assert(data[threadIdx.x] != i + 1);  // assert
  }
}

extern "C" __global__ void give_up(int thread) {
  if (threadIdx.x == thread) {
    __trap();  // trap
  }
}

__device__ int depth(volatile int* parent, int n) {
  volatile int own = *parent + 1;
  return n == 0 ? own : depth(&own, n - 1) ^ (own >> 30);
}

extern "C" __global__ void recurse(int* out, int n) {
  out[1] = depth(out, n);
}

// Most threads stay in bounds, so the executor has told the guards of each object before one fails.
extern "C" __global__ void stray(int2* pairs, int* small, int* large, int which, int by) {
  const int t = threadIdx.x, more = t == 45 ? by : 0;
  if (which == 0) {
    const int* pair = &pairs->x + 2 * t + more;
    const int x = pair[0];
    large[t] = x + pair[1];  // member
  } else if (which == 1) {
    large[t] = small[(t * by) & 63];  // gathered
  } else if (which == 2) {
    int* either = t < 45 ? large : small;
    either[t % 8 + more] = 1;  // either
  } else {
    volatile int* heap = (int*)malloc(8);
    for (int round = 0; round <= more; round++) {
      heap[1] = round;  // freed
      if (round == 0) {
        free((void*)heap);
      }
    }
  }
}
