// Shuffles, votes, matches and reductions, with partial masks and widths, and barrier votes.
#include "rows.cuh"

__device__ void add_rows(Rows& rows) {
  u32 a = word(0), b = word(1), c = u32(noise(2));
  u32 lane = threadIdx.x % 32;
  int width = 1 << blockIdx.x % 6;
  ROW(__shfl_sync(~0u, a, c));
  ROW(__shfl_sync(~0u, long_word(0), c, width));
  ROW(__shfl_up_sync(~0u, single(0), c % 40, width));
  ROW(__shfl_down_sync(~0u, real(0), c % 40, width));
  ROW(__shfl_xor_sync(~0u, short(a), c % 32, width));
  ROW(__ballot_sync(~0u, c & 1));
  ROW(__any_sync(~0u, a == 0));
  ROW(__all_sync(~0u, b > 16));
  ROW(__uni_sync(~0u, b > 16));
  ROW(__match_any_sync(~0u, c % 5));
  ROW(__match_any_sync(~0u, double(b % 3)));
  int equal;
  ROW(__match_all_sync(~0u, b, &equal));
  ROW(equal);
  ROW(__reduce_add_sync(~0u, a));
  ROW(__reduce_min_sync(~0u, int(a)));
  ROW(__reduce_max_sync(~0u, a));

  // Each lane joins the others that drew the same label.
  u32 mask = __match_any_sync(~0u, c % 3);
  ROW(__shfl_sync(mask, a, __ffs(mask) - 1));
  ROW(__ballot_sync(mask, a & 1));
  ROW(__all_sync(mask, c % 3));
  ROW(__match_any_sync(mask, a & 1));
  ROW(__match_all_sync(mask, c % 3, &equal));
  ROW(__reduce_add_sync(mask, int(a)));
  ROW(__reduce_min_sync(mask, a));
  ROW(__reduce_and_sync(mask, a | c));
  ROW(__reduce_or_sync(mask, a & c));
  ROW(__reduce_xor_sync(mask, a));
  u32 taken = 0;
  if (lane < 20) {
    taken = __shfl_down_sync(0xfffff, a, lane < 17 ? 3 : 0) + __ballot_sync(0xfffff, c & 2);
  }
  ROW(taken);
  ROW(__syncthreads_count(c & 1));
  ROW(__syncthreads_and(b > 2));
  ROW(__syncthreads_or(b == 16));

  __shared__ u32 cell[4];
  ROW(__isShared(cell) + 2 * __isGlobal(cell) + 4 * __isGlobal(rows.scratch) +
      8 * __isLocal(&equal));
  ROW(__cvta_shared_to_generic(__cvta_generic_to_shared(cell + 1)) == cell + 1);
}
