// The parts of libcu++ in which threads wait for each other, and its wrappers of PTX.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuComplex.h>
#include <cuda_pipeline_primitives.h>
#include <math_constants.h>
#include <cuda/atomic>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <cuda/warp>

#include "rows.cuh"

namespace cg = cooperative_groups;

__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock(1);

__device__ void add_rows(Rows& rows) {
  u32 a = word(0);
  cg::thread_block block = cg::this_thread_block();

  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> stages;
  __shared__ u32 buffers[2][8];
  auto pipeline = cuda::make_pipeline(block, &stages);
  u32 sum = 0;
  for (u32 batch = 0; batch < 5; ++batch) {
    pipeline.producer_acquire();
    cuda::memcpy_async(block, buffers[batch % 2], word_edges + 8 * batch, 32, pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    sum += buffers[batch % 2][a % 8];
    pipeline.consumer_release();
  }
  ROW(sum);

  __shared__ u64 staged[128];
  __pipeline_memcpy_async(staged + threadIdx.x, double_edges + a % 20, 8, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  ROW(staged[threadIdx.x]);

  u64* totals = rows.scratch + 4 * blockIdx.x;
  if (threadIdx.x % 16 == 0) {
    lock.acquire();
    totals[0] += a;
    lock.release();
  }
  cuda::atomic_ref<u64, cuda::thread_scope_block> reduced(totals[1]);
  auto warp = cg::tiled_partition<32>(block);
  cg::reduce_update_async(warp, reduced, u64(a), cg::plus<u64>());
  cuda::atomic_ref<u64, cuda::thread_scope_block> scanned(totals[2]);
  u64 ticket = cg::exclusive_scan_update(warp, scanned, u64(a));
  cuda::atomic_ref<float>(*reinterpret_cast<float*>(totals + 3)).fetch_max(float(a));
  cuda::atomic_ref<u16>(reinterpret_cast<u16*>(totals + 3)[3]).fetch_add(u16(a));
  block.sync();
  ROW(totals[threadIdx.x % 4]);
  ROW(ticket - warp.shfl(ticket, 0));

  ROW(cuda::device::warp_shuffle_down(real(0), 3).data);

  cuDoubleComplex z = make_cuDoubleComplex(int(a), CUDART_PI);
  NEAR(1e-14, cuCimag(cuCdiv(cuCfma(z, z, cuConj(z)), cuCsub(z, make_cuDoubleComplex(1, 2)))));
  NEAR(1e-6, cuCabsf(cuComplexDoubleToFloat(z)) * CUDART_L2E_F);
}
