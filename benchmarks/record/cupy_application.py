"""CuPy scripts of about 50 compiles each; the argument names one."""

import sys

import cupy as cp
from cupy._core import core
from cupy.cuda import compiler

FUNCTIONS = ["sin", "cos", "tan", "exp", "log1p", "sqrt", "tanh", "floor", "cbrt", "erf"]


def arithmetic():
    """Small kernels, which are the quickest that CuPy has to compile."""
    total = 0.0
    for dtype in (cp.float16, cp.float32, cp.float64):
        x = cp.linspace(0.1, 1, 4096, dtype=dtype).reshape(64, 64)
        for name in FUNCTIONS[:-1]:
            total += float(getattr(cp, name)(x)[1, 1])
        total += float((x * x + x).max(axis=0).cumsum()[-1])
        total += float(cp.where(x > 0.5, x, 0).mean(axis=1).argmax())
    total += float(cp.random.RandomState(1).gamma(2.0, size=64).sum())
    print("Computed on the GPU:", total)


def simulation():
    """Random numbers, complex numbers and reductions, whose kernels include large headers."""
    random = cp.random.RandomState(1)
    total = 0.0
    for dtype in (cp.float32, cp.float64):
        steps = random.gamma(2.0, size=(64, 64), dtype=dtype) - random.beta(2, 5, (64, 64), dtype)
        paths = cp.cumsum(steps, axis=1)
        waves = cp.exp(1j * paths)
        total += float(cp.abs(waves.sum(axis=1)).max())
        total += float(paths.std(axis=1).mean() + cp.linalg.norm(paths, axis=1).min())
        total += float(cp.clip(paths, 0, 10)[paths > 1].sum())
    counts = random.poisson(3.0, size=256) + random.binomial(10, 0.5, size=256)
    total += float(cp.bincount(counts).argmax())
    print("Computed on the GPU:", total)


def compile_only():
    """Needs no GPU: compiles through CuPy's own cache, and runs nothing."""
    compiler._get_arch_for_options_for_nvrtc = lambda arch: (f"-arch=sm_{arch}", "cubin")
    options = core.assemble_cupy_compiler_options(())
    size = 0
    for element in ("int", "long", "float", "double", "unsigned"):
        for name in FUNCTIONS:
            source = f"""
                #include <cupy/carray.cuh>
                #include <cupy/complex.cuh>
                extern "C" __global__ void apply(CArray<{element}, 1> x) {{
                  CUPY_FOR(i, x.size()) x[i] = {name}(double(x[i]));
                }}"""
            size += len(
                compiler._compile_module_with_cache(source, options, arch="90", to_ltoir=True)
            )
    print("Compiled, and not run." if size else "Nothing was compiled.")


if __name__ == "__main__":
    {script.__name__: script for script in (arithmetic, simulation, compile_only)}[sys.argv[1]]()
