// CUB's block and warp primitives, and libcu++, unchanged.
#include <cooperative_groups.h>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/thread/thread_load.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/bit>
#include <cuda/std/complex>
#include <cuda/std/numeric>

#include "rows.cuh"

__device__ void add_rows(Rows& rows) {
  u32 a = word(0);
  float x = float(int(noise(1) % 2001) - 1000);
  __shared__ cub::WarpReduce<float, 16>::TempStorage warp_reduce[8];
  __shared__ cub::WarpScan<u64>::TempStorage warp_scan[4];
  __shared__ cub::BlockReduce<double, 128, cub::BLOCK_REDUCE_RAKING>::TempStorage reduce;
  __shared__ cub::BlockScan<u32, 128, cub::BLOCK_SCAN_WARP_SCANS>::TempStorage scan;
  __shared__ cub::BlockMergeSort<float, 128, 2>::TempStorage sort;
  __shared__ cub::BlockHistogram<u32, 128, 2, 16, cub::BLOCK_HISTO_ATOMIC>::TempStorage histogram;
  __shared__ u32 bins[16];

  float sum = cub::WarpReduce<float, 16>(warp_reduce[threadIdx.x / 16]).Sum(x);
  ROW(threadIdx.x % 16 == 0 ? sum : 0);
  u64 prefix;
  cub::WarpScan<u64>(warp_scan[threadIdx.x / 32]).InclusiveSum(long_word(0), prefix);
  ROW(prefix);
  double total = cub::BlockReduce<double, 128, cub::BLOCK_REDUCE_RAKING>(reduce).Sum(x);
  ROW(threadIdx.x == 0 ? total : 0);
  u32 items[2] = {a, a >> 3};
  cub::BlockScan<u32, 128, cub::BLOCK_SCAN_WARP_SCANS>(scan).InclusiveScan(items, items,
                                                                           cuda::maximum<>());
  ROW(items[0]);
  float keys[2] = {x, -x / 3};
  cub::BlockMergeSort<float, 128, 2>(sort).Sort(keys, cuda::std::less<>());
  ROW(keys[1]);
  u32 samples[2] = {a % 16, a / 16 % 16};
  cub::BlockHistogram<u32, 128, 2, 16, cub::BLOCK_HISTO_ATOMIC>(histogram).Histogram(samples, bins);
  __syncthreads();
  ROW(bins[threadIdx.x % 16]);
  ROW(cub::ThreadLoad<cub::LOAD_CG>(word_edges + a % edge_count));

  cuda::atomic_ref<u64, cuda::thread_scope_device> cell(rows.scratch[thread_number()]);
  cell.store(a, cuda::memory_order_release);
  u64 expected = word(1);
  ROW(cell.compare_exchange_strong(expected, 5));
  ROW(cell.fetch_max(77) + expected);
  ROW(cell.load());

  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ u32 copied[edge_count];
  if (threadIdx.x == 0) {
    init(&barrier, blockDim.x);
  }
  __syncthreads();
  cuda::memcpy_async(cooperative_groups::this_thread_block(), copied, word_edges, sizeof copied,
                     barrier);
  barrier.arrive_and_wait();
  ROW(copied[a % edge_count]);
  ROW(cuda::std::rotl(a, word(1)) + cuda::std::countl_zero(a) + cuda::std::bit_width(a));
  ROW(cuda::bitfield_extract(a, 3, 9));
  ROW(cuda::std::gcd(a, word(1)));
  ROW(cuda::std::isnan(single(0)));
  ROW(__half2float(cuda::std::numeric_limits<__half>::max()));
  NEAR(1e-5, cuda::std::exp(cuda::std::complex<float>(0.5f, x)).real());
}
