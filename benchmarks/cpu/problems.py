"""The inputs and launch shapes of the benchmark's kernels."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def aligned(values: Array) -> Array:
    """A flat copy on a cache line, so that no contender is handed worse memory than another."""
    spare = np.empty(values.nbytes + 64, np.uint8)
    start = -spare.ctypes.data % 64
    copy = spare[start : start + values.nbytes].view(values.dtype)
    copy[:] = values.ravel()
    return copy


@dataclass(frozen=True)
class Problem:
    """One launch. Its last argument is the result."""

    kernel: str
    size: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    arguments: tuple[int | float | Array, ...]

    def fresh(self) -> "Problem":
        copies = (aligned(a) if isinstance(a, np.ndarray) else a for a in self.arguments)
        return replace(self, arguments=tuple(copies))

    @property
    def result(self) -> Array:
        return np.asarray(self.arguments[-1])


def one_block() -> Problem:
    values = np.ones(256, np.float32)
    return Problem("saxpy", "256", (1,), (256,), (256, 2.0, values, values))


def throughput_problems() -> list[Problem]:
    random = np.random.default_rng(1)

    def reals(count: int, low: float = 0, high: float = 1) -> Array:
        return random.uniform(low, high, count).astype(np.float32)

    def zeros(count: int, dtype: type = np.float32) -> Array:
        return np.zeros(count, dtype)

    def linear(kernel: str, size: str, count: int, *arguments: float | Array) -> Problem:
        return Problem(kernel, size, (count // 256,), (256,), (count, *arguments))

    n = 1 << 20
    rows = 1 << 16
    starts = np.append(0, np.cumsum(random.integers(8, 25, rows))).astype(np.int32)
    columns = random.integers(0, rows, starts[-1], np.int32)
    matrix = (starts, columns, reals(columns.size))
    matrices = (reals(512**2), reals(512**2), zeros(512**2))
    image = (1024, 1024, reals(n), zeros(n))
    fractal = (512, 512, 256, zeros(512**2, np.int32))
    counts = (4 * n, random.integers(0, 256, 4 * n, np.uint8), zeros(256, np.uint32))
    options = (reals(n, 5, 30), reals(n, 1, 100), reals(n, 0.25, 10), zeros(n))
    return [
        linear("saxpy", "1M", n, 2.0, reals(n), reals(n)),
        Problem("matmul", "512²", (32, 32), (16, 16), (512, *matrices)),
        linear("reduce", "1M", n, reals(n), zeros(n // 256)),
        linear("nbody", "4096", 4096, reals(4 * 4096), zeros(4 * 4096)),
        Problem("mandelbrot", "512²", (32, 32), (16, 16), fractal),
        Problem("stencil", "1024²", (32, 128), (32, 8), image),
        Problem("transpose", "1024²", (32, 32), (32, 8), image),
        Problem("histogram", "4M", (128,), (256,), counts),
        linear("scan", "1M", n, random.integers(0, 100, n, np.int32), zeros(n, np.int32)),
        linear("sparse_rows", "1M entries", rows, *matrix, reals(rows), zeros(rows)),
        linear("black_scholes", "1M", n, *options),
    ]
