// launch: cub_block --grid 8 --block 128 in:i32.npy inout:u32.npy out:scan.npy:int32:1024 out:sums.npy:int32:8
// tolerance: 0
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
extern "C" __global__ void cub_block(const int* x, unsigned* keys, int* scan, int* sums) {
  using Reduce = cub::BlockReduce<int, 128>;
  using Scan = cub::BlockScan<int, 128>;
  using Sort = cub::BlockRadixSort<unsigned, 128, 4>;
  __shared__ Reduce::TempStorage r;
  __shared__ Scan::TempStorage s;
  __shared__ Sort::TempStorage t;
  int i = blockIdx.x * blockDim.x + threadIdx.x, total = Reduce(r).Sum(x[i]), before;
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = total;
  }
  Scan(s).ExclusiveSum(x[i], before);
  scan[i] = before;
  unsigned k[4];
  for (int j = 0; j < 4; j++) {
    k[j] = keys[i * 4 + j];
  }
  Sort(t).Sort(k);
  for (int j = 0; j < 4; j++) {
    keys[i * 4 + j] = k[j];
  }
}
