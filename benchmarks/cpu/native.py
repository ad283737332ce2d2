"""The contenders that are C functions: ISPC's ports, and plain loops.

A port in ISPC keeps the GPU's algorithm, with a loop over the threads between each two barriers. A
plain loop is what one would write for a CPU, and need only give the same result.
"""

import ctypes
import shutil
import subprocess
import tempfile
from ctypes import c_float, c_int, c_void_p
from functools import cache, partial
from pathlib import Path

import numpy as np
import peers
from problem import Array, Launch, Problem

# The widths of each instruction set, by its flag in /proc/cpuinfo, best first.
ISPC_TARGETS = {
    "avx512vl": ["avx512skx-i32x8", "avx512skx-i32x16", "avx512skx-i16x32"],
    "avx2": ["avx2-i32x8", "avx2-i32x16", "avx2-i8x32"],
    "sse2": ["sse2-i32x4", "sse2-i32x8"],
}
ISPC_FLAGS = ["-O3", "--pic", "--woff", "--opt=disable-assertions"]
ISPC_FAST_MATH = ["--opt=fast-math", "--math-lib=fast", "-DFAST_MATH"]

LOOP_FLAGS = ["-c", "-fPIC", "-O3", "-march=native", "-mprefer-vector-width=512", "-ffast-math"]
LOOP_COMPILERS = {"gcc": ["-funroll-loops"], "clang-19": ["-fveclib=libmvec"]}


@cache
def library(source: Path, compiler: str | Path, *flags: str) -> ctypes.CDLL:
    installed_at = Path(shutil.which(compiler) or compiler).stat().st_mtime
    built = peers.kept_file(".so", source.read_text(), installed_at, flags)
    if not built.exists():
        with tempfile.TemporaryDirectory(dir=built.parent) as folder:
            code, linked = Path(folder) / "code.o", Path(folder) / "code.so"
            subprocess.run([compiler, *flags, source, "-o", code], check=True)
            # Linking with -ffast-math would flush denormals in the whole process.
            subprocess.run(["gcc", "-shared", code, "-o", linked, "-lm"], check=True)
            linked.rename(built)
    return ctypes.CDLL(str(built))


def c_value(argument: float | Array) -> c_int | c_float | c_void_p:
    if isinstance(argument, np.ndarray):
        return c_void_p(argument.ctypes.data)
    return c_int(argument) if isinstance(argument, int) else c_float(argument)


def prepare(code: ctypes.CDLL, problem: Problem) -> Launch:
    return partial(code[problem.kernel], *map(c_value, problem.arguments))


def ispc_targets() -> list[str]:
    flags = peers.processor_fact("flags").split()
    return next(targets for flag, targets in ISPC_TARGETS.items() if flag in flags)


def ispc_launches(problem: Problem) -> dict[str, Launch]:
    source, compiler = problem.family / "ports.ispc", peers.prefix("ispc") / "bin/ispc"
    flags = ISPC_FLAGS + (ISPC_FAST_MATH if problem.fast_math else [])
    return {
        target: prepare(library(source, compiler, f"--target={target}", *flags), problem)
        for target in ispc_targets()
    }


def loop_launches(problem: Problem) -> dict[str, Launch]:
    source = problem.family / "loops.c"
    return {
        compiler: prepare(library(source, compiler, *LOOP_FLAGS, *flags), problem)
        for compiler, flags in LOOP_COMPILERS.items()
        if shutil.which(compiler)
    }
