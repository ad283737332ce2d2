"""kernelpack as a contender: built by the command, and launched through the Python package."""

import os
import subprocess
import tempfile
from functools import cache, partial
from pathlib import Path

from folders import BUILD
from problem import Launch, Problem

import kernelpack as kp


def build(source: Path, pack: Path, *options: str, timeout: float | None = None) -> None:
    """Compiles with an empty cache."""
    command = [BUILD / "bin/kernelpack", "build", source, "-o", pack, "--target", "cpu", *options]
    with tempfile.TemporaryDirectory() as empty:
        environment = {**os.environ, "KERNELPACK_CACHE_DIR": empty}
        subprocess.run(
            command, env=environment, stdout=subprocess.DEVNULL, check=True, timeout=timeout
        )


@cache
def family_pack(family: Path, *options: str) -> kp.Pack:
    with tempfile.TemporaryDirectory() as folder:
        pack = Path(folder) / "kernels.kpk"
        build(family / "kernels.cu", pack, *options)
        return kp.Pack(pack)


def prepare(problem: Problem, *options: str) -> Launch:
    if problem.fast_math:
        options = (*options, "--use_fast_math")
    kernel = family_pack(problem.family, *options).kernel(problem.kernel)
    return partial(kernel[problem.grid, problem.block], *problem.arguments)
