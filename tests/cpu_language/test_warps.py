"""Counted barriers, tensor cores and old warp functions, beyond what a GPU has recorded."""

import numpy as np
import pytest

BARRIERS = """
__device__ void sync_block() { __syncthreads(); }

extern "C" __global__ void partners_exit(int* out) {
  if (threadIdx.x < 64) __barrier_sync_count(1, 128);
}

extern "C" __global__ void partners_wait_elsewhere(int* out) {
  if (threadIdx.x < 64) __barrier_sync_count(1, 128);
  sync_block();
}

extern "C" __global__ void odd_count(int* out) { __barrier_sync_count(1, 48); }

extern "C" __global__ void arrival_meets_syncthreads(int* out) {
  __shared__ int cells[64];
  if (threadIdx.x < 64) {
    sync_block();
    out[threadIdx.x] = cells[threadIdx.x];
  } else {
    cells[threadIdx.x - 64] = threadIdx.x;
    asm volatile("bar.arrive 0, 128;" ::: "memory");
  }
}

extern "C" __global__ void whole_block(int* out) {
  sync_block();
  __barrier_sync(3);
}
"""

PRODUCT = """
#include <mma.h>
using namespace nvcuda::wmma;

extern "C" __global__ void k(int* out) {
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, half> c;
  fill_fragment(a, threadIdx.x / 32 * 40);
  fill_fragment(b, 60);
  fill_fragment(c, 1);
  mma_sync(c, a, b, c, true);
  out[threadIdx.x] = c.x[7];
}
"""

PARTIAL_COPY = """
__device__ int4 source = {1, 2, 3, 4};

extern "C" __global__ void k(int* out) {
  __shared__ int4 cells[128];
  cells[threadIdx.x] = {-1, -1, -1, -1};
  const unsigned cell = __cvta_generic_to_shared(cells + threadIdx.x);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.wait_all;"
               :: "r"(cell), "l"(&source), "r"(threadIdx.x % 5 * 4) : "memory");
  const int4 copied = cells[threadIdx.x];
  out[threadIdx.x] = copied.x + copied.y + copied.z + copied.w;
}
"""

WITHOUT_MASKS = """
// An old program's own overload comes first.
template <class Value>
__device__ Value __shfl_up(Value value, int delta, int width = 32) { return -1; }

extern "C" __global__ void k(int* out) {
  if (threadIdx.x < 8) {
    out[threadIdx.x] = __shfl_xor(threadIdx.x, 1) + 10 * __shfl(threadIdx.x, 1, 4) +
                       100 * __ballot(1) * __all(threadIdx.x < 8) * __shfl_up(5, 1);
  }
}
"""


def build(kernelpack, folder, text, *options):
    (folder / "k.cu").write_text(text)
    kernelpack("build", "k.cu", "-o", "k.kpk", "--target", "cpu", *options, cwd=folder)


def launch(kernelpack, folder, kernel="k", status=0):
    words = ("launch", "k.kpk", kernel, "--device", "cpu", "--grid", 1, "--block", 128)
    result = kernelpack(*words, "out:out.npy:int32:128", cwd=folder, status=status)
    return result.stderr if status else np.load(folder / "out.npy").tolist()


def test_counted_barriers_fail_instead_of_hanging_and_cost_other_kernels_nothing(
    kernelpack, tmp_path
):
    build(kernelpack, tmp_path, BARRIERS)
    for kernel in ("partners_exit", "partners_wait_elsewhere"):
        assert "a barrier that cannot fill" in launch(kernelpack, tmp_path, kernel, status=1)
    assert "a multiple of 32" in launch(kernelpack, tmp_path, "odd_count", status=1)
    assert launch(kernelpack, tmp_path, "arrival_meets_syncthreads")[:64] == list(range(64, 128))

    listing = kernelpack("inspect", "k.kpk", cwd=tmp_path).stdout.splitlines()
    assert "simd form, 0 B shared" in next(line for line in listing if "whole_block" in line)


@pytest.mark.parametrize(
    "options", [(), ("--cpu-checked",), ("--cpu-form", "simple")], ids=["simd", "checked", "simple"]
)
def test_a_product_saturates_in_each_form(kernelpack, tmp_path, options):
    build(kernelpack, tmp_path, PRODUCT, *options)
    assert launch(kernelpack, tmp_path) == np.repeat([1, 38400, 65504, 65504], 32).tolist()
    listing = kernelpack("inspect", "k.kpk", cwd=tmp_path).stdout
    assert ("simd form" in listing) == ("simple" not in options)


def test_warp_functions_without_a_mask_take_the_lanes_that_are_there(kernelpack, tmp_path):
    build(kernelpack, tmp_path, WITHOUT_MASKS)
    want = [(lane ^ 1) + 10 * (lane // 4 * 4 + 1) - 25500 for lane in range(8)]
    assert launch(kernelpack, tmp_path)[:8] == want


def test_an_asynchronous_copy_clears_what_it_does_not_copy(kernelpack, tmp_path):
    build(kernelpack, tmp_path, PARTIAL_COPY)
    assert launch(kernelpack, tmp_path)[:5] == [0, 1, 3, 6, 10]
