"""Fits Warp's CUDA source to kernelpack's CPU compiler, and adds quicker forms of its kernels.

A kernel whose threads do not cooperate is given twins, which a launch takes when it can:

rows  Warp's kernels find their indices by dividing a 64-bit thread number, and read every stride
      from a descriptor. Both hide from the SIMD passes that neighbouring threads touch neighbouring
      memory. Here a block is part of one row of the launch, and last strides are constants.
sums  Atomic additions to a small array make the cores fight over it. Here a block takes many parts
      of rows, adds to a private copy in shared memory, and adds that to the array at the end.
"""

from __future__ import annotations

import re
from string import Template

from kernelpack._description import Type
from kernelpack.warp._generate import Generated, GeneratedKernel, header_of, in_namespace

# Under Clang, Warp would declare all of CUDA itself. Our compiler has done that already.
HEADERS = {"cuda_crt.h": "#include <cuda_fp16.h>\n"}

_TWIN_SUPPORT = """
#undef builtin_tid1d
#undef builtin_tid2d
#undef builtin_tid3d
#undef builtin_tid4d
#define builtin_tid1d() kp_index[0]
#define builtin_tid2d(i, j) (i = kp_index[0], j = kp_index[1])
#define builtin_tid3d(i, j, k) (builtin_tid2d(i, j), k = kp_index[2])
#define builtin_tid4d(i, j, k, l) (builtin_tid3d(i, j, k), l = kp_index[3])

template <int N, class Bounds>
static __device__ inline unsigned kp_parts_in_row(const Bounds& dim) {
  return (dim.shape[N - 1] + blockDim.x - 1) / blockDim.x;
}

// Finds this thread's indices in a part of a row, and says whether they are within the launch.
template <int N, class Bounds>
static __device__ inline bool kp_locate(const Bounds& dim, unsigned part, int* index) {
  if (N > 1) {
    unsigned row = part / kp_parts_in_row<N>(dim);
    part %= kp_parts_in_row<N>(dim);
    for (int axis = N - 2; axis >= 0; --axis) {
      index[axis] = (axis > 0 ? row % dim.shape[axis] : row) & 0x7fffffff;
      row /= dim.shape[axis];
    }
  }
  const int extent = dim.shape[N - 1];
  index[N - 1] = part * blockDim.x + threadIdx.x;
  return index[N - 1] >= 0 && index[N - 1] < extent;
}

// Where a block's share of the parts begins.
template <int N, class Bounds>
static __device__ inline unsigned kp_first_part(const Bounds& dim, unsigned block) {
  return dim.size / dim.shape[N - 1] * kp_parts_in_row<N>(dim) * block / gridDim.x;
}

// Points a contiguous array at zeros in `memory` until the end of the scope.
template <class Scalar, int N>
struct kp_private_sum {
  Scalar* total;
  Scalar* own;
  int count;

  template <class T>
  __device__ kp_private_sum(wp::array_t<T>& array, char*& memory)
      : total((Scalar*)array.data), own((Scalar*)memory), count(sizeof(T) / sizeof(Scalar)) {
    const wp::shape_t& shape = array.shape;
    count *= shape[0] * (N > 1 ? shape[1] : 1) * (N > 2 ? shape[2] : 1) * (N > 3 ? shape[3] : 1);
    for (int i = threadIdx.x; i < count; i += blockDim.x) own[i] = 0;
    array.data = (T*)own;
    memory += (count * sizeof(Scalar) + 63) / 64 * 64;
    __syncthreads();
  }

  __device__ ~kp_private_sum() {
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      if (own[i] != 0) wp::atomic_add(total + i, own[i]);
    }
  }
};
"""

# Warp's own loop over threads stays, and with these it runs once.
_ONE_THREAD = """
  dim.size = 1;
  const struct { unsigned x, y, z; } threadIdx{}, blockIdx{}, blockDim{1, 1, 1}, gridDim{1, 1, 1};
"""

_ROWS = Template("""
extern "C" __global__ void $symbol($parameters) {
  $strides
  int kp_index[4] = {};
  if (!kp_locate<$dimensions>(dim, blockIdx.x, kp_index)) return;
  $body
}
""")

_SUMS = Template("""
extern "C" __global__ void $symbol($parameters) {
  $strides
  extern __shared__ char kp_shared[];
  char* kp_memory = kp_shared;
  $sums
  const unsigned kp_begin = kp_first_part<$dimensions>(dim, blockIdx.x);
  const unsigned kp_end = kp_first_part<$dimensions>(dim, blockIdx.x + 1);
  for (unsigned kp_part = kp_begin; kp_part < kp_end; ++kp_part) {
    int kp_index[4] = {};
    if (kp_locate<$dimensions>(dim, kp_part, kp_index)) [=]() mutable { $body }();
  }
}
""")

# In statements. A longer kernel's time is not in its indices, and each twin is compiled in full.
_LONGEST_WITH_TWINS = 1000

_TILE_SET_UP = re.compile(r"wp::tile_shared_storage_t(::init\(\)| tile_mem);")


# With one thread in a block there is none to wait for, and that thread has the whole of each tile,
# which is too much to unroll. Only Warp's headers lose their pragmas: ours need them.
_LONE_THREAD = Template("""
#include <cuda_fp16.h>
#define __syncthreads() ((void)0)
#define __syncwarp(...) ((void)0)
#pragma push_macro("_Pragma")
#define _Pragma(text)
$header
#pragma pop_macro("_Pragma")
""")

# Warp's serial FFT steps its twiddle factors, where the cooperative one computes each anew.
_SERIAL_FFT = """
#ifdef WP_FFT_CPU_MAX_DFT_SIZE
#undef tile_fft
#undef tile_ifft
#undef adj_tile_fft
#undef adj_tile_ifft
#define kp_fft(sign, T, rows, size, tile) wp::tile_fft_cpu_impl<sign, T>(rows, size, tile.data)
#define tile_fft(f, b, T, bytes, rows, size, x) kp_fft(-1, T, rows, size, x)
#define tile_ifft(f, b, T, bytes, rows, size, x) kp_fft(1, T, rows, size, x)
#define adj_tile_fft(f, b, T, bytes, rows, size, x, _1, _2, _3, _4, _5, _6, adj) \\
  kp_fft(1, T, rows, size, adj)
#define adj_tile_ifft(f, b, T, bytes, rows, size, x, _1, _2, _3, _4, _5, _6, adj) \\
  kp_fft(-1, T, rows, size, adj)
#endif
"""


def has_lone_threads(generated: Generated) -> bool:
    """Whether each block has one thread, which would leave all SIMD lanes but one idle."""
    uses_tiles = (kernel.usage.tiles != "none" for kernel in generated.kernels)
    return generated.options["block_dim"] == 1 and all(uses_tiles)


def prefers_scalar_code(kernel: GeneratedKernel) -> bool:
    """Whether to launch it in blocks of one thread, as its lanes would mostly wait for another."""
    return kernel.usage.wanders and kernel.usage.tiles == "none"


def needs_no_simd(generated: Generated) -> bool:
    return has_lone_threads(generated) or all(map(prefers_scalar_code, generated.kernels))


def adapt(generated: Generated) -> tuple[str, set[str]]:
    """Gives the whole source, and the twins' symbols: their kernel's, with "_rows" or "_sums"."""
    if has_lone_threads(generated):
        header = header_of(generated.source)
        rest = generated.source.removeprefix(header)
        return _LONE_THREAD.substitute(header=header) + _SERIAL_FFT + rest, set()

    twins: dict[str, str] = {}
    for kernel in generated.kernels:
        is_short = kernel.usage.length <= _LONGEST_WITH_TWINS
        if kernel.usage.tiles == "none" and is_short and not prefers_scalar_code(kernel):
            for direction in ["forward"] if kernel.has_indirect_arrays else kernel.shared_bytes:
                twins |= _make_twins(generated.source, kernel, direction)
    return "\n".join([generated.source, _TWIN_SUPPORT, *twins.values()]), set(twins)


def _make_twins(source: str, kernel: GeneratedKernel, direction: str) -> dict[str, str]:
    symbol = f"{kernel.stem}_cuda_kernel_{direction}"
    # Everything inside a kernel is indented, so the first brace in the margin ends it.
    definition = re.search(rf"\b{symbol}\((.*?)\)\n{{\n(.*?)\n(?:#line[^\n]*\n)?}}\n", source, re.S)
    if definition is None:
        return {}
    fields = kernel.parameters["fields"]
    arrays = {field["name"]: field["type"] for field in fields if field["type"]["kind"] == "array"}
    parts = {
        "parameters": definition[1],
        "dimensions": kernel.dimensions,
        "body": f"{{{_ONE_THREAD}{_TILE_SET_UP.sub('', definition[2])}\n}}",
        "strides": "".join(
            f"{prefix}_{name}.strides[{array['dimensions'] - 1}] = {array['element']['size']};"
            for name, array in arrays.items()
            for prefix in (("var", "adj") if direction == "backward" else ("var",))
        ),
        "sums": "".join(_declare_sum(name, arrays[name]) for name in kernel.sums),
    }
    forms = (
        {"rows": _ROWS, "sums": _SUMS}
        if kernel.sums and direction == "forward"
        else {"rows": _ROWS}
    )
    return {
        f"{symbol}_{form}": in_namespace(
            kernel.namespace, template.substitute(parts, symbol=f"{symbol}_{form}")
        )
        for form, template in forms.items()
    }


def _declare_sum(name: str, array: Type) -> str:
    arguments = f"wp::{array['element']['scalar']}, {array['dimensions']}"
    return f"kp_private_sum<{arguments}> kp_sum_{name}(var_{name}, kp_memory);"
