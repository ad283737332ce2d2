import cupy as cp
from cuda.core import Device, LaunchConfig, Linker, LinkerOptions, Program, ProgramOptions, launch
from reporting import INCLUDE, X, polynomial, show, show_version

TEMPLATE = """
#include "polynomial.h"
template <class T> __global__ void apply(T* x) { x[threadIdx.x] = polynomial(x[threadIdx.x]); }
"""
CALLER = """
__device__ float twice(float);
extern "C" __global__ void call(float* x) { x[threadIdx.x] = twice(x[threadIdx.x]); }
"""
CALLEE = "__device__ float twice(float x) { return 2 * x; }"


def applied(kernel):
    x = cp.asarray(X)
    device.sync()
    launch(device.default_stream, LaunchConfig(grid=1, block=len(X)), kernel, x.data.ptr)
    device.sync()
    return x.get()


show_version("cuda-core")
device = Device()
device.set_current()
arch = f"sm_{device.arch}"

program = Program(TEMPLATE, "c++", ProgramOptions(arch=arch, include_path=INCLUDE))
code = program.compile("cubin", name_expressions=["apply<float>"])
show("template", applied(code.get_kernel("apply<float>")), polynomial(X))

for kind, lto in (("ptx", None), ("ltoir", True)):
    options = ProgramOptions(arch=arch, relocatable_device_code=True, link_time_optimization=lto)
    parts = [Program(source, "c++", options).compile(kind) for source in (CALLER, CALLEE)]
    linker = Linker(*parts, options=LinkerOptions(arch=arch, link_time_optimization=lto))
    show(f"linked {kind}", applied(linker.link("cubin").get_kernel("call")), 2 * X)
