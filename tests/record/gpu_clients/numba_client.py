import math

import numpy as np
from numba import cuda, float32
from reporting import OTHER_ORDER, POSE_AS, X, show, show_version

if POSE_AS:
    cuda.get_current_device().compute_capability = divmod(int(POSE_AS), 10)

TRIPLE = cuda.CUSource(
    'extern "C" __device__ int triple(float* result, float x) { *result = 3 * x; return 0; }'
)
triple = cuda.declare_device("triple", float32(float32), link=TRIPLE)


@cuda.jit(device=True)
def wave(x):
    return math.sin(x) * 2


@cuda.jit
def waves(x):
    x[cuda.grid(1)] = wave(x[cuda.grid(1)]) + abs(complex(3, 4))


@cuda.jit
def reverse(x):
    shared = cuda.shared.array(1024, float32)
    i = cuda.threadIdx.x
    shared[i] = x[i]
    cuda.syncthreads()
    x[i] = shared[1023 - i]


@cuda.jit
def rotate(x):
    shared = cuda.shared.array(1024, float32)
    i = cuda.threadIdx.x
    shared[i] = wave(x[i])
    cuda.syncthreads()
    x[i] = shared[(i + 1) % 1024]


@cuda.jit
def linked(x):
    x[cuda.grid(1)] = triple(x[cuda.grid(1)])


def scaler(factor):
    @cuda.jit
    def scale(x):
        x[cuda.grid(1)] *= factor

    return scale


CASES = {
    "device function": (waves, np.sin(X) * 2 + 5),
    "shared": (reverse, X[::-1]),
    "shared and device function": (rotate, np.roll(np.sin(X) * 2, -1)),
    "linked": (linked, 3 * X),
    # Enough of these for Numba's counter, and so its symbols, to grow by a digit.
    **{f"closure {factor}": (scaler(factor), X * factor) for factor in range(2, 8)},
}

show_version("numba-cuda")
for name in reversed(CASES) if OTHER_ORDER else CASES:
    kernel, expected = CASES[name]
    x = cuda.to_device(X)
    kernel[1, len(X)](x)
    show(name, x.copy_to_host(), expected)
