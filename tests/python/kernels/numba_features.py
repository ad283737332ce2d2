"""Numba kernels that need more than their own PTX, or more than a plain launch."""

from pathlib import Path

import numpy as np
from numba import cuda
from numba.cuda import types
from numba.cuda.bf16 import bfloat16

import kernelpack as kp

TRIPLE = 'extern "C" __device__ float triple(float x) { return 3 * x; }'
NEGATE = 'extern "C" __device__ float negate(float x) { return -x; }'
INSTANT = types.NPDatetime("ms")
DURATION = types.NPTimedelta("s")
ONE_DAY = np.timedelta64(1, "D")

triple = cuda.declare_device("triple", "float32(float32)", link=cuda.CUSource(TRIPLE), abi="c")
negate = cuda.declare_device("negate", "float32(float32)", abi="c")
add_offset = cuda.declare_device("add_offset", "float32(float32)")


@kp.numba.kernel("void(float16, float16[:])")
def halves(factor, x):
    i = cuda.grid(1)
    x[i] = cuda.fp16.hsqrt(x[i]) * factor


@kp.numba.kernel((types.bfloat16, types.bfloat16[:], types.float32[:]))
def brain_floats(step, x, out):
    i = cuda.grid(1)
    out[i] = types.float32(x[i] * step + bfloat16(1.0))


@kp.numba.kernel("void(float32[:])", link=[NEGATE])
@cuda.jit(link=[str(Path(__file__).with_name("numba_offset.cu"))])
def linked_three_ways(x):
    i = cuda.grid(1)
    x[i] = negate(add_offset(triple(x[i])))


@kp.numba.kernel("void(int32[::1], int32[:])")
def second_column(x, out):
    i = cuda.grid(1)
    out[i] = x.reshape((x.size // 2, 2))[i, 1]


@kp.numba.kernel((INSTANT, DURATION[:], INSTANT[:]))
def deadlines(start, waits, out):
    i = cuda.grid(1)
    out[i] = start + waits[i] + ONE_DAY


@kp.numba.kernel((types.Tuple((DURATION, types.NPDatetime("M"))), types.CPointer(DURATION)))
def store_time(times, out):
    out[0] = times[0]


@kp.numba.kernel("void(int32[:], int32[:])")
def reverse_across_blocks(x, out):
    i = cuda.grid(1)
    x[i] = i
    cuda.cg.this_grid().sync()
    out[i] = x[x.size - 1 - i]


@kp.numba.kernel("void(float64, float64[:])")
@kp.numba.kernel("void(float64, float32[:])")
@kp.numba.kernel("void(float32, float32[:])")
def fill(value, out):
    out[cuda.grid(1)] = value
