"""The cost of a launch and of a program's start, beside programs that use no kernelpack, and of a
launch from C beside one from C++."""

import subprocess
from pathlib import Path

BUILT = Path("build/benchmarks/runtime")

subprocess.run([BUILT / "runtime_benchmark"], check=True)

for name, targets in [("saxpy_in_warp", "compute_80,cpu"), ("saxpy_in_numba", "compute_80")]:
    source, pack = Path(__file__).parent / f"{name}.py", BUILT / f"{name}.kpk"
    build = ["build/bin/kernelpack", "build", source, "--target", targets, "-o", pack]
    subprocess.run(build, check=True)
for place in ("cpu", "fake", "cuda"):
    subprocess.run([BUILT / "c_benchmark", place], check=True)
