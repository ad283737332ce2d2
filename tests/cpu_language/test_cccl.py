"""The toolkit's CCCL on the CPU, whichever release that is."""


def test_cub_libcu_and_cooperative_groups_work_together(project):
    source = """
        #include <cuda/barrier>
        #include <cooperative_groups.h>
        #include <cub/cub.cuh>
        #include <cuda/atomic>
        #include <thrust/device_vector.h>
        __global__ void k(int* out) {
          __shared__ cub::BlockReduce<int, 64>::TempStorage storage;
          const int rank = cooperative_groups::this_thread_block().thread_rank();
          const int sum = cub::BlockReduce<int, 64>(storage).Sum(rank);
          if (rank == 0) out[0] = sum;
          cuda::atomic_ref<int, cuda::thread_scope_device>(out[1]).fetch_add(2);
        }"""
    assert project.build(source, target="cpu").stderr == ""
    assert project.values("cpu", count=2, block=64) == [2016, 128]
    assert project.names("variables") == []
