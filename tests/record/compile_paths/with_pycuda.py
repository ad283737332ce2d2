"""Compiles with PyCUDA's compiler module. Its driver module needs a GPU, and is not used."""

import hashlib
import sys
from types import SimpleNamespace

sys.modules["pycuda.driver"] = SimpleNamespace(CUDA_DEBUGGING=False, CompileError=RuntimeError)

from pycuda import compiler  # noqa: E402

SOURCE = '#include "value.h"\n__global__ void fill(int* x) { *x = VALUE; }'

cubin = compiler.compile(SOURCE, arch="sm_80", include_dirs=sys.argv[1:])
print(compiler.get_nvcc_version("nvcc"), hashlib.sha256(cubin).hexdigest())
