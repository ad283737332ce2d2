"""Compiles and links with cuda.core, and asks cuda.bindings for versions."""

import hashlib

from cuda.bindings import nvjitlink, nvrtc, nvvm
from cuda.core import Linker, LinkerOptions, Program, ProgramOptions

SOURCES = [
    '__device__ int value(); extern "C" __global__ void fill(int* x) { *x = value(); }',
    "__device__ int value() { return 42; }",
]

print(nvrtc.nvrtcVersion(), nvrtc.nvrtcGetSupportedArchs(), nvjitlink.version(), nvvm.ir_version())
options = ProgramOptions(arch="sm_80", relocatable_device_code=True, link_time_optimization=True)
parts = [Program(source, "c++", options).compile("ltoir") for source in SOURCES]
linker = Linker(*parts, options=LinkerOptions(arch="sm_80", link_time_optimization=True))
print(hashlib.sha256(linker.link("cubin").code).hexdigest())
