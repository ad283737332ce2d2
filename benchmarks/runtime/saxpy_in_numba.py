from numba import cuda

import kernelpack as kp


@kp.numba.kernel("void(float32, float32[::1], float32[::1])")
def saxpy(a, x, y):
    i = cuda.grid(1)
    y[i] = a * x[i] + y[i]
