// Built-ins in which threads wait for each other: tiles of several warps, and 16-byte atomics.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "rows.cuh"

namespace cg = cooperative_groups;

struct alignas(16) Wide {
  u64 low, high;
};

__device__ void add_rows(Rows& rows) {
  u32 a = word(0), c = u32(noise(2));
  cg::thread_block block = cg::this_thread_block();
  auto wide = cg::tiled_partition<64>(block);
  ROW(wide.thread_rank() + 100 * wide.meta_group_rank());
  ROW(wide.shfl(a, 37));
  ROW(wide.any(a == 0) + 2 * wide.all(c & 127));
  ROW(cg::reduce(wide, u32(a), cg::plus<u32>()));
  ROW(cg::exclusive_scan(wide, u32(a)));

  Wide* cell = reinterpret_cast<Wide*>(rows.scratch) + thread_number();
  atomicExch(cell, Wide{a, 1});
  ROW(atomicCAS(cell, Wide{word(1), 1}, Wide{5, c}).low);
  ROW(cell->high);
}
