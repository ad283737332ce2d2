"""Compiles through CuPy's own cache, as far as CuPy goes with no GPU."""

import hashlib

from cupy._core import core
from cupy.cuda import compiler

SOURCE = """#include <cupy/carray.cuh>
extern "C" __global__ void twice(CArray<float, 1> x) { CUPY_FOR(i, x.size()) x[i] *= 2; }"""

compiler._get_arch_for_options_for_nvrtc = lambda arch: (f"-arch=sm_{arch}", "cubin")
options = core.assemble_cupy_compiler_options(())
if hasattr(core, "add_cupy_include_dirs"):  # From CuPy 14.3 on, these are separate steps.
    options = core.add_cupy_include_dirs(core.add_runtime_include_dirs(options))
code = compiler._compile_module_with_cache(SOURCE, options, arch="80", to_ltoir=True)
relocatable, _ = compiler.compile_using_nvrtc(SOURCE, (*options, "-dc"), arch="80")
with open(compiler._get_cudadevrt_path(), "rb") as library:
    print([hashlib.sha256(item).hexdigest() for item in (code, relocatable, library.read())])
