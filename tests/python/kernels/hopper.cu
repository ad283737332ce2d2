// Kernels for sm_90 and later, written with the toolkit's own headers.

#include <cooperative_groups.h>
#include <cuda.h>

#include <cuda/barrier>
#include <cuda/ptx>

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;

/// Each block sums the numbers of its cluster's blocks, which it reads from their shared memory.
__device__ void sum_cluster(const int* numbers, int* sums) {
  __shared__ int own;
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
  if (threadIdx.x == 0) {
    own = numbers[block];
  }
  cluster.sync();

  int sum = 0;
  for (unsigned rank = 0; rank < cluster.num_blocks(); ++rank) {
    sum += *cluster.map_shared_rank(&own, rank);
  }
  sums[block] = sum;
  cluster.sync();  // No block may leave while another reads its memory.
}

__global__ void cluster_sums(const int* numbers, int* sums) {
  sum_cluster(numbers, sums);
}

__global__ void __cluster_dims__(16) sums_of_16(const int* numbers, int* sums) {
  sum_cluster(numbers, sums);
}

__global__ void __cluster_dims__() sums_of_any(const int* numbers, int* sums) {
  sum_cluster(numbers, sums);
}

/// Lets the next kernel start, and gives it until `patience` cycles have passed to show that it
/// has.
__global__ void produce(volatile int* started, int* value, long long patience) {
  cudaTriggerProgrammaticLaunchCompletion();
  const long long begin = clock64();
  while (*started == 0 && clock64() - begin < patience) {
  }
  *value = *started != 0 ? 2 : 1;
}

__global__ void consume(volatile int* started, const int* value, int* out) {
  *started = 1;
  cudaGridDependencySynchronize();
  *out = *static_cast<const volatile int*>(value) * 10;
}

constexpr int tile_rows = 8;
constexpr int tile_columns = 32;

/// Adds to each element its row within a tile. Rows of 128 bytes have their 16-byte pieces
/// swizzled, so `unswizzled` gets the array only if the pattern is the one that was asked for.
__device__ void add_rows(const CUtensorMap* from, const CUtensorMap* to, float* unswizzled) {
  __shared__ alignas(1024) float tile[tile_rows][tile_columns];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> arrived;
  const int corner[] = {int(blockIdx.x * tile_columns), int(blockIdx.y * tile_rows)};
  const bool leads = threadIdx.x == 0 && threadIdx.y == 0;

  if (leads) {
    init(&arrived, tile_rows * tile_columns);
    ptx::fence_proxy_async(ptx::space_shared);
  }
  __syncthreads();
  if (leads) {
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, from, corner,
                              cuda::device::barrier_native_handle(arrived));
  }
  arrived.wait(leads ? cuda::device::barrier_arrive_tx(arrived, 1, sizeof tile) : arrived.arrive());

  const int row = threadIdx.y;
  const int column = threadIdx.x;
  float& element = tile[row][(column / 4 ^ row) * 4 + column % 4];
  unswizzled[(corner[1] + row) * gridDim.x * tile_columns + corner[0] + column] = element;
  element += row;

  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  if (leads) {
    ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, to, corner, tile);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  }
}

__global__ void through_maps(const __grid_constant__ CUtensorMap from,
                             const __grid_constant__ CUtensorMap to, float* unswizzled) {
  add_rows(&from, &to, unswizzled);
}

struct Maps {
  CUtensorMap from;
  CUtensorMap to;
  float* unswizzled;
};

__global__ void through_struct(const __grid_constant__ Maps maps) {
  add_rows(&maps.from, &maps.to, maps.unswizzled);
}

__constant__ CUtensorMap constant_from;

__global__ void through_variable(const __grid_constant__ CUtensorMap to, float* unswizzled) {
  add_rows(&constant_from, &to, unswizzled);
}
