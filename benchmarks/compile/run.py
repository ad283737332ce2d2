"""Compiling and caching: a CUB kernel beside bare NVRTC, and whole programs beside nvcc."""

import itertools
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

KERNELPACK = Path("build/bin/kernelpack").resolve()

KERNEL = """
template <class T> __global__ void scale(T* x, T by) { x[threadIdx.x] *= by; }
"""
PROGRAMS = {
    "A small program": "#include <cstdio>\n"
    + KERNEL
    + "int main() { float* x; cudaMalloc(&x, 128); scale<<<1, 32>>>(x, 2.f); }",
    "A program with Thrust": "#include <thrust/device_vector.h>\n#include <thrust/reduce.h>\n"
    + KERNEL
    + """int main() {
      thrust::device_vector<int> x(32, 1);
      scale<<<1, 32>>>(thrust::raw_pointer_cast(x.data()), 2);
      return thrust::reduce(x.begin(), x.end());
    }""",
}


def seconds_for(command: Sequence[object], folder: Path, cache: str = "") -> float:
    variables = os.environ | {"KERNELPACK_CACHE_DIR": str(folder / cache)}
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), cwd=folder, env=variables, check=True)
    return time.perf_counter() - start


def medians(trials: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """The trials take turns, so that a drift in the machine's speed falls on all."""
    times = [[trial() for trial in trials] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def compare_with_nvcc(what: str, source: str, nvcc: str, folder: Path) -> None:
    (folder / "main.cu").write_text(source)
    ours = [KERNELPACK, "build", "main.cu", "-o", "main.kpk", "--target", "sm_90"]
    fresh_caches = (f"cache {number}" for number in itertools.count())
    alone, cold, hit = medians(
        [
            lambda: seconds_for([nvcc, "-cubin", "-arch=sm_90", "main.cu"], folder),
            lambda: seconds_for(ours, folder, next(fresh_caches)),
            lambda: seconds_for(ours, folder, "cache 0"),
        ],
        rounds=11,
    )
    print(
        f"{what:24} nvcc {1e3 * alone:6.0f} ms   cold {1e3 * cold:6.0f} ms, "
        f"ratio {cold / alone:.2f}   hit {1e3 * hit:5.1f} ms, {alone / hit:.0f} times as quick",
        flush=True,
    )


def main() -> None:
    doctor = subprocess.run([KERNELPACK, "doctor"], capture_output=True, text=True, check=True)
    if found := re.search(r"^nvcc +found +[\d.]+, (.*), with ", doctor.stdout, re.MULTILINE):
        for what, source in PROGRAMS.items():
            with tempfile.TemporaryDirectory() as folder:
                compare_with_nvcc(what, source, found[1], Path(folder))
    else:
        print("Whole programs are left out: there is no nvcc.")
    subprocess.run(["build/benchmarks/compile/compile_benchmark"], check=True)


if __name__ == "__main__":
    main()
