// Threads that wait for each other, and loops that only look as if they did.
#include <cooperative_groups.h>

__device__ int global_id() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ void bump(volatile int* count) {
  __threadfence();
  *count = *count + 1;
  __threadfence();
}

// Each of these leaves the number of threads in state[1].

extern "C" __global__ void lock_with_flag(int* state) {
  for (bool done = false; !done;) {
    if (atomicExch(state, 1) == 0) {
      bump(state + 1);
      atomicExch(state, 0);
      done = true;
    }
  }
}

extern "C" __global__ void ticket_lock(int* state) {
  const int ticket = atomicAdd(state + 2, 1);
  while (atomicAdd(state, 0) != ticket) {
  }
  bump(state + 1);
  atomicAdd(state, 1);
}

extern "C" __global__ void semaphore(int* state) {
  for (int seen = 0;;) {
    const int expected = seen;
    seen = atomicCAS(state, expected, expected < 3 ? expected + 1 : expected);
    if (seen == expected && seen < 3) {
      break;
    }
  }
  atomicAdd(state + 1, 1);
  atomicSub(state, 1);
}

extern "C" __global__ void lock_pool(int* state) {
  int* locks = state + 4;
  int slot = threadIdx.x & 3;
  while (atomicCAS(locks + slot, 0, 1) != 0) {
    slot = (slot + 1) & 3;
  }
  atomicAdd(state + 1, 1);
  atomicExch(locks + slot, 0);
}

// Later threads go first, and the first block waits for the last.
extern "C" __global__ void backward_chain(int* state) {
  volatile int* turn = state + 1;
  while (*turn != gridDim.x * blockDim.x - 1 - global_id()) {
  }
  bump(turn);
}

extern "C" __global__ void polled_through_shared(int* state) {
  __shared__ int arrived;
  atomicAdd(state, 1);
  do {
    __syncthreads();
    if (threadIdx.x == 0) {
      arrived = atomicAdd(state, 0);
    }
    __syncthreads();
  } while (arrived != gridDim.x * blockDim.x);
  atomicMax(state + 1, arrived);
}

__device__ __noinline__ int lock_at_depth(int* state, int depth) {
  if (depth > 0) {
    return lock_at_depth(state, depth - 1) ^ lock_at_depth(state, -1);
  }
  volatile int* turn = state + 1;
  while (depth == 0 && *turn != gridDim.x * blockDim.x - 1 - global_id()) {
    __nanosleep(20);
  }
  return atomicAdd(state + 1, depth + 1);
}

extern "C" __global__ void wait_in_recursion(int* state) {
  lock_at_depth(state, gridDim.x / 2);
}

extern "C" __global__ void sleep_alone(int* state) {
  __nanosleep(20);
  atomicAdd(state + 1, 1);
}

extern "C" __global__ void retry_loop(int* state) {
  for (int round = 0; round < 2; round++) {
    int seen = state[1], expected;
    do {
      expected = seen;
      seen = atomicCAS(state + 1, expected, expected + round);
    } while (seen != expected);
  }
}

extern "C" __global__ void hash_probe(int* state) {
  int* keys = state + 512;
  int slot = global_id() * 7 & 63;
  while (atomicCAS(keys + slot, 0, 1) != 0) {
    slot = (slot + 1) & 511;
  }
  atomicAdd(state + 1, 1);
}

// Each of these writes one value for each thread.

extern "C" __global__ void sync_in_both_arms(int* out) {
  __shared__ int s[64];
  const int t = threadIdx.x;
  if (t % 2 == 0) {
    s[t] = t * 3;
    __syncwarp();
    out[t] = s[t + 1];
  } else {
    s[t] = -t;
    __syncwarp();
    out[t] = s[t - 1] + 1;
  }
}

extern "C" __global__ void shuffle_in_both_arms(int* out) {
  const int t = threadIdx.x;
  if (t % 32 < 16) {
    out[t] = __shfl_xor_sync(~0u, t * 2, 16);
  } else {
    out[t] = 1000 + __shfl_xor_sync(~0u, t, 16);
  }
}

extern "C" __global__ void halves_of_a_warp(int* out) {
  const int t = threadIdx.x;
  if (t % 32 < 16) {
    out[t] = __shfl_xor_sync(0xffffu, t, 1);
  } else {
    out[t] = __popc(__ballot_sync(0xffff0000u, t % 4 == 0));
  }
}

extern "C" __global__ void warps_with_roles(int* out) {
  const int t = threadIdx.x;
  if (t / 32 == 0) {
    out[t] = __shfl_sync(~0u, t, 5);
  } else {
    out[t] = __shfl_xor_sync(~0u, t, 2);
  }
}

extern "C" __global__ void barrier_in_both_arms(int* out) {
  __shared__ int s[64];
  const int t = threadIdx.x;
  if (t < 32) {
    s[t] = t * t;
    __syncthreads();
    out[t] = s[t + 32];
  } else {
    s[t] = -t;
    __syncthreads();
    out[t] = s[t - 32] * 2;
  }
}

extern "C" __global__ void exit_before_barrier(int* out) {
  __shared__ int s[64];
  const int t = threadIdx.x;
  s[t] = t;
  if (t >= 37) {
    return;
  }
  out[t] = __syncthreads_count(1) + s[36 - t];
}

extern "C" __global__ void volatile_warp_sum(int* out) {
  __shared__ int s[96];
  const int t = threadIdx.x;
  s[t] = t;
  __syncthreads();
  if (t < 32) {
    volatile int* v = s;
    for (int step = 32; step > 0; step /= 2) {
      v[t] += v[t + step];
    }
  }
  __syncthreads();
  out[t] = s[0];
}

extern "C" __global__ void active_lanes(int* out) {
  if (threadIdx.x % 4 == 1) {
    out[threadIdx.x] = __activemask();
  }
}

__device__ __noinline__ int halve(int* s, int size) {
  __syncthreads();
  if (size == 1) {
    return s[0];
  }
  if (threadIdx.x < size / 2) {
    s[threadIdx.x] += s[threadIdx.x + size / 2];
  }
  return halve(s, size / 2) + 1;
}

extern "C" __global__ void barrier_in_recursion(int* out) {
  __shared__ int s[64];
  s[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = halve(s, blockDim.x);
}

extern "C" __global__ void rotate_through_grid(int* values) {
  const int i = global_id();
  for (int round = 0; round < 3; round++) {
    const int next = values[(i + 100) % (gridDim.x * blockDim.x)];
    cooperative_groups::this_grid().sync();
    values[i] = next;
    cooperative_groups::this_grid().sync();
  }
}
