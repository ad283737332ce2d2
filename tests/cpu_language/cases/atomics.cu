// Every atomic function: what it returns and stores, and that it adds up under contention.
#include "rows.cuh"

#define UPDATE(Type, function, before, ...)                               \
  {                                                                       \
    Type* cell = reinterpret_cast<Type*>(rows.scratch + thread_number()); \
    *cell = before;                                                       \
    ROW(function(cell, __VA_ARGS__));                                     \
    ROW(*cell);                                                           \
  }

__device__ void add_rows(Rows& rows) {
  u32 a = word(0), b = word(1), c = word(2);
  u64 p = long_word(0), q = long_word(1);
  float x = float(int(a)), y = float(b);
  UPDATE(int, atomicAdd, a, b);
  UPDATE(u64, atomicAdd, p, q);
  UPDATE(float, atomicAdd, x, y);
  UPDATE(double, atomicAdd, x, y);
  UPDATE(u32, atomicSub_block, a, b);
  UPDATE(int, atomicExch_system, a, b);
  UPDATE(u64, atomicExch_system, p, q);
  UPDATE(float, atomicExch_system, x, y);
  UPDATE(int, atomicMin, a, b);
  UPDATE(u32, atomicMin, a, b);
  UPDATE(i64, atomicMin, p, q);
  UPDATE(u64, atomicMin, p, q);
  UPDATE(int, atomicMax_block, a, b);
  UPDATE(u32, atomicMax_block, a, b);
  UPDATE(i64, atomicMax_block, p, q);
  UPDATE(u64, atomicMax_block, p, q);
  UPDATE(u32, atomicAnd, a, b);
  UPDATE(u64, atomicAnd, p, q);
  UPDATE(int, atomicOr_system, a, b);
  UPDATE(i64, atomicOr_system, p, q);
  UPDATE(u32, atomicXor, a, b);
  UPDATE(u64, atomicXor, p, q);
  UPDATE(u32, atomicInc, a, b);
  UPDATE(u32, atomicDec_system, a, b);
  UPDATE(u32, atomicCAS, a, b, c);
  UPDATE(u16, atomicCAS, a, u16(b), u16(c));
  UPDATE(u64, atomicCAS_block, p, q, u64(c));

  float4* four = reinterpret_cast<float4*>(rows.scratch) + thread_count + thread_number();
  *four = make_float4(x, y, 1, 2);
  ROW(atomicAdd(four, make_float4(1, x, y, 3)).y);
  ROW(four->z);

  __shared__ u32 cells[4];
  __shared__ double sum;
  cells[threadIdx.x % 4] = 0;
  sum = 0;
  __syncthreads();
  atomicAdd(cells, a);
  atomicMax(cells + 1, b);
  atomicInc(cells + 2, 50);
  __nv_atomic_fetch_xor(cells + 3, c, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK);
  atomicAdd(&sum, double(a));
  __syncthreads();
  ROW(cells[threadIdx.x % 4]);
  ROW(sum);
}
