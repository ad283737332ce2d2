"""Compiles a kernel for each number that it is given, and a helper in C, with no GPU."""

import hashlib
import os
import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.runtime.build import compile_module_from_src

TARGET = GPUTarget("cuda", 80, 32)
HELPER = """#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "helper", "helps"};
PyMODINIT_FUNC PyInit_helper(void) { return PyModule_Create(&module); }
"""


@triton.jit
def scale(x_pointer, factor: tl.constexpr):
    places = x_pointer + tl.arange(0, 64)
    tl.store(places, tl.load(places) * factor)


if "LIKE_EAGER" in os.environ:
    from torch._inductor import config
    from torch._inductor.runtime import compile_tasks

    config.emulate_precision_casts = True
    compile_tasks._set_triton_libdevice_path()

if "ROUTE" in os.environ:
    # Inductor's workers choose PyTorch's ptxas first. Its main process may ask Triton's own first.
    from torch._inductor.runtime import compile_tasks

    if os.environ["ROUTE"] == "main":
        triton.compiler.make_backend(TARGET).hash()
    compile_tasks._set_triton_ptxas_path()

# As in its driver's, the helper's key has the place where Triton is installed.
print(compile_module_from_src(HELPER, "helper", include_dirs=triton.__path__).__doc__)
for factor in map(int, sys.argv[1:]):
    signature = {"x_pointer": "*fp32", "factor": "constexpr"}
    source = triton.compiler.ASTSource(scale, signature, {"factor": factor})
    kernel = triton.compile(source, target=TARGET)
    print(factor, hashlib.sha256(kernel.asm["cubin"]).hexdigest())
