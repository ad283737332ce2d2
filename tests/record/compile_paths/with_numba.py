"""Compiles and links Numba kernels as a launch would, in the order of the arguments."""

import math
import os
import sys
from pathlib import Path
from types import SimpleNamespace

from numba import cuda, float32
from numba.cuda import codegen, dispatcher

GPU = {"80": (8, 0, ""), "90": (9, 0, "a")}[os.environ.get("GPU", "80")]
dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=GPU[:2])
codegen.CUDACodeLibrary._ensure_cc = lambda *_: GPU


@cuda.jit(device=True)
def wave(x):
    return math.sin(x)


@cuda.jit(device=True, inline="always")
def square(x):
    bigger = x + 1
    return bigger * bigger


def optimised(x):
    shared = cuda.shared.array(32, float32)
    shared[cuda.threadIdx.x] = wave(x[0]) + abs(complex(x[1], 2))
    cuda.syncthreads()
    print("value", square(shared[1]))


def separate(x):
    shared = cuda.shared.array(32, float32)
    shared[cuda.threadIdx.x] = square(x[0])
    cuda.syncthreads()
    x[0] = wave(shared[1])


def scaler(factor):
    def scale(x):
        x[0] *= factor

    return scale


KERNELS = {
    "optimised": (optimised, {"lto": True}),
    "separate": (separate, {"lto": False, "debug": True, "opt": False}),
    "double": (scaler(2), {"lto": True}),
    "triple": (scaler(3), {"lto": True}),
    "registers": (scaler(2), {"lto": True}),
}

for name in sys.argv[1:]:
    if name.isdigit():
        # As if so many other functions had been compiled first.
        for _ in range(int(name)):
            next(cuda.core.bytecode.FunctionIdentity._unique_ids)
        continue
    function, options = KERNELS[name]
    kernel = dispatcher._Kernel(function, (float32[:],), **options)
    if name == "registers":
        kernel._codelibrary._max_registers = 32  # An option of the link alone.
    Path(f"{name}.cubin").write_bytes(kernel._codelibrary.get_cubin(GPU).code)
    print(name, kernel.entry_name)
