"""Builds a module of C++ and CUDA, and prints its digest."""

import hashlib
import os
import sys

os.environ["TVM_FFI_CUDA_ARCH_LIST"] = "9.0"
sys.modules["torch"] = None  # It would import that for nothing, which takes seconds.

import tvm_ffi.cpp  # noqa: E402

module = tvm_ffi.cpp.build_inline(
    "numbers",
    cpp_sources="int next(int x) { return x + 1; }",
    cuda_sources="__global__ void idle() {}",
    functions=["next"],
)
with open(module, "rb") as library:
    print(hashlib.sha256(library.read()).hexdigest())
