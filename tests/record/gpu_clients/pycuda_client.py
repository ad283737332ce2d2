import numpy as np
import pycuda.autoprimaryctx
from pycuda import cumath, curandom, driver, gpuarray
from pycuda.compiler import SourceModule
from reporting import INCLUDE, POSE_AS, X, polynomial, show

if POSE_AS:
    driver.Device.compute_capability = lambda _: divmod(int(POSE_AS), 10)

SOURCE = """
#include "polynomial.h"
__global__ void apply(float* x) { x[threadIdx.x] = polynomial(x[threadIdx.x]); }
"""

print("version pycuda", pycuda.VERSION_TEXT)
x = gpuarray.to_gpu(X)
SourceModule(SOURCE, include_dirs=[INCLUDE]).get_function("apply")(x, block=(len(X), 1, 1))
show("module", x.get(), polynomial(X))
show("fill", gpuarray.empty(64, np.float32).fill(3).get(), np.full(64, 3))
show("arithmetic", cumath.sin(2 * x + 1).get(), np.sin(2 * polynomial(X) + 1))
show("sum", gpuarray.sum(x).get(), polynomial(X).sum())
seeds = lambda count: gpuarray.to_gpu(np.arange(count, dtype=np.int32))  # noqa: E731
show("random", curandom.XORWOWRandomNumberGenerator(seeds).gen_normal(256, np.float32).get())
