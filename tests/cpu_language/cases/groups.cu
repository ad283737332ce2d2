// Cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "rows.cuh"

namespace cg = cooperative_groups;

__device__ u32 sum_of(cg::thread_group group, u32* slots, u32 value) {
  for (u32 half = group.size() / 2; half > 0; half /= 2) {
    slots[group.thread_rank()] = value;
    group.sync();
    value += slots[group.thread_rank() ^ half];
    group.sync();
  }
  return value;
}

__device__ void add_rows(Rows& rows) {
  cg::thread_block block = cg::this_thread_block();
  cg::grid_group grid = cg::this_grid();
  int a = word(0), c = int(noise(2));
  ROW(block.thread_rank() + 1000 * block.size() + 1000000 * block.group_index().x);
  ROW(grid.thread_rank() + 10000 * grid.size() + 100000000 * grid.block_rank());

  auto warp = cg::tiled_partition<32>(block);
  auto tile = cg::tiled_partition<8>(warp);
  int equal;
  ROW(tile.thread_rank() + 100 * tile.meta_group_rank() + 10000 * tile.meta_group_size());
  ROW(tile.shfl(make_float3(a, c, 1), c & 7).y);
  ROW(tile.shfl_up(a, 3));
  ROW(tile.shfl_down(real(0), 2));
  ROW(tile.shfl_xor(a, 5));
  ROW(tile.ballot(c & 1));
  ROW(tile.any(a == 0) + 2 * tile.all(c & 7));
  ROW(tile.match_any(c & 3));
  ROW(tile.match_all(word(1), equal));
  ROW(cg::reduce(warp, float(c), cg::plus<float>()));
  ROW(cg::reduce(tile, a, cg::less<int>()));
  ROW(cg::reduce(tile, i64(c), [](i64 x, i64 y) { return x ^ y; }));
  ROW(cg::inclusive_scan(warp, float(c)));
  ROW(cg::exclusive_scan(tile, a, cg::greater<int>()));
  ROW(cg::invoke_one_broadcast(tile, [&] { return word(1) * 0 + blockIdx.x; }));

  cg::coalesced_group team = cg::labeled_partition(warp, c & 3);
  ROW(team.thread_rank() + 100 * team.size());
  ROW(team.meta_group_rank() + 100 * team.meta_group_size());
  ROW(team.shfl(a, team.size() - 1));
  ROW(team.shfl_up(a, 1));
  ROW(team.shfl_down(a, 2));
  ROW(team.ballot(a & 1));
  ROW(team.match_any(c & 4));
  ROW(cg::reduce(team, u32(a), cg::plus<u32>()));
  ROW(cg::exclusive_scan(team, u32(a)));
  cg::coalesced_group side = cg::binary_partition(tile, c > 0);
  ROW(side.thread_rank() + 100 * side.size());
  ROW(side.meta_group_rank() + 100 * side.meta_group_size());
  cg::coalesced_group pair = cg::tiled_partition(team, 2);
  ROW(pair.thread_rank() + 100 * pair.size());
  ROW(team.size() > 2 ? pair.meta_group_rank() : 0);

  __shared__ u32 buffer[128];
  ROW(sum_of(block, buffer, a));
  ROW(sum_of(cg::tiled_partition(block, 4), buffer + threadIdx.x / 4 * 4, a));
  block.sync();
  cg::memcpy_async(block, buffer, word_edges, sizeof word_edges);
  cg::wait(block);
  ROW(buffer[threadIdx.x % edge_count]);
}
