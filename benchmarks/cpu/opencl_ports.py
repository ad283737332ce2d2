"""The kernels in OpenCL C.

A direct port is the CUDA source with OpenCL's words for CUDA's, so it cannot drift from it. A tuned
port is written out in `tuned.cl`. It keeps the algorithm and helps the runtimes' vectorisers: no
bounds checks, indices as wide as pointers, `restrict`, constant block sizes, unrolled inner loops,
and loops that run equally often in all work-items.
"""

import re
from pathlib import Path

DIRECT_PRELUDE = """
#define AXES(query) ((uint3)(query(0), query(1), query(2)))
#define threadIdx AXES(get_local_id)
#define blockIdx AXES(get_group_id)
#define blockDim AXES(get_local_size)
#define gridDim AXES(get_num_groups)
#define __device__ static
#define __shared__ local
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define __shfl_xor_sync(mask, value, lanes) sub_group_shuffle_xor(value, lanes)
#define make_float4 (float4)
#define expf exp
#define fabsf fabs
#define fmaxf fmax
#define logf log
#define rsqrtf rsqrt
#define sqrtf sqrt
"""

# OpenCL C has no atomic addition of floats without an extension that Intel's runtime lacks.
ATOMICS = """
#define OVERLOADED static __attribute__((overloadable))
OVERLOADED void atomicAdd(local uint* sum, uint value) { atomic_add(sum, value); }
OVERLOADED void atomicAdd(global uint* sum, uint value) { atomic_add(sum, value); }
OVERLOADED void atomicAdd(global float* sum, float value) {
  uint old;
  do {
    old = *(volatile global uint*)sum;
  } while (atomic_cmpxchg((global uint*)sum, old, as_uint(as_float(old) + value)) != old);
}
"""

TUNED_PRELUDE = """
#define IN(type) global const type* restrict
#define OUT(type) global type* restrict
#define WARPS __attribute__((intel_reqd_sub_group_size(32)))
"""

KERNEL = re.compile(r'extern "C" __global__ void (\w+)\((.*?)\)( \{.*?\n\})', re.DOTALL)
POINTER = re.compile(r"((?:const |unsigned )*\w+\*)")
SHUFFLE = re.compile(r"__shfl|warp_\w+\(")


def translate(cuda: str) -> str:
    def kernel(match: re.Match[str]) -> str:
        name, parameters, body = match.groups()
        parameters = POINTER.sub(r"global \1", parameters)
        warps = "__attribute__((intel_reqd_sub_group_size(32))) " if SHUFFLE.search(body) else ""
        return f"{warps}kernel void {name}({parameters}){body}"

    return DIRECT_PRELUDE + ATOMICS + KERNEL.sub(kernel, cuda)


def direct(family: Path) -> str:
    return translate((family / "kernels.cu").read_text())


def tuned(family: Path) -> str:
    return TUNED_PRELUDE + ATOMICS + (family / "tuned.cl").read_text()


def widened(source: str, width: int) -> str:
    """Tells Intel's compiler how many lanes to use, in the kernels that leave it the choice."""
    return source.replace(
        "\nkernel void", f"\n__attribute__((intel_reqd_sub_group_size({width}))) kernel void"
    )
