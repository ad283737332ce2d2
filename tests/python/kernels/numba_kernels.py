"""Numba kernels for a pack."""

from numba import cuda

import kernelpack as kp

smooth = cuda.declare_device("smooth", "float32(float32)", abi="c")


@cuda.jit(device=True)
def square(x):
    return x * x


@kp.numba.kernel("void(float32, float32[:, :], float64[:, ::1])")
@cuda.jit
def scale_squares(factor, x, out):
    i, j = cuda.grid(2)
    if i < x.shape[0] and j < x.shape[1]:
        out[i, j] = factor * square(x[i, j]) + x.size


@kp.numba.kernel("void(boolean, Tuple((int8, float64)), complex64, complex128[:])", name="mix")
def mix_scalars(on, pair, z, out):
    if on:
        out[0] = z * pair[0] + square(pair[1])


@kp.numba.kernel(
    "void(float32[:])", link=['extern "C" __device__ float smooth(float x) { return x / 2; }']
)
def call_cuda(values):
    values[cuda.grid(1)] = smooth(values[cuda.grid(1)])
