"""Compiles with NVRTC as any library would, and prints a digest of the PTX.

nvrtc_client.py LIBRARY [PACK]
"""

import ctypes
import hashlib
import sys

import kernelpack

if len(sys.argv) > 2:
    kernelpack.replay(sys.argv[2])

nvrtc = ctypes.CDLL(sys.argv[1])
program, size = ctypes.c_void_p(), ctypes.c_size_t()
source = b"__global__ void one(int* x) { *x = 1; }"
assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"one.cu", 0, None, None) == 0
assert nvrtc.nvrtcCompileProgram(program, 0, None) == 0
assert nvrtc.nvrtcGetPTXSize(program, ctypes.byref(size)) == 0
ptx = ctypes.create_string_buffer(size.value)
assert nvrtc.nvrtcGetPTX(program, ptx) == 0

with open("/proc/self/maps") as maps:
    is_real = "libnvrtc-builtins" in maps.read()
print(hashlib.sha256(ptx.raw).hexdigest(), "compiled" if is_real else "replayed")
