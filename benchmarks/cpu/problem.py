"""One launch of a kernel, with the buffers that every contender shares."""

import mmap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from folders import FAMILIES
from numpy.typing import NDArray

Array = NDArray[Any]
Launch = Callable[[], object]

HUGE_PAGE_BYTES = 2 << 20
# Buffers start this far apart in their huge pages, so that they do not share the sets of a cache.
STAGGER_BYTES = 17 * 4096


def aligned(values: Array, position: int = 0) -> Array:
    """A flat copy at the start of a page, which OpenCL's runtimes use without copying it again.

    It lies in huge pages if the system has them, so that it meets the caches alike in every run.
    """
    offset = position * STAGGER_BYTES
    size = values.nbytes + offset + 2 * HUGE_PAGE_BYTES
    memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    with suppress(OSError):
        memory.madvise(mmap.MADV_HUGEPAGE)

    start = -np.frombuffer(memory, np.uint8).ctypes.data % HUGE_PAGE_BYTES + offset
    copy = np.frombuffer(memory, values.dtype, values.size, start)
    copy[:] = values.ravel()
    return copy


@dataclass
class Problem:
    """The last argument is the result. A launch does the same work whatever that holds."""

    kernel: str
    size: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    arguments: tuple[int | float | Array, ...]
    # What any algorithm for the job must do. The bytes are by default those of the buffers.
    operations: int = 0
    bytes_moved: int = 0
    # The share of results that may differ, where rounding decides between whole numbers.
    may_differ: float = 0
    fast_math: bool = False

    def __post_init__(self) -> None:
        self.arguments = tuple(
            aligned(argument, position) if isinstance(argument, np.ndarray) else argument
            for position, argument in enumerate(self.arguments)
        )
        self.bytes_moved = self.bytes_moved or self.footprint
        self.initial_result = self.result.copy()

    @property
    def name(self) -> str:
        return f"{self.kernel} {self.size}"

    @property
    def family(self) -> Path:
        return FAMILIES[self.kernel]

    @property
    def footprint(self) -> int:
        return sum(value.nbytes for value in self.arguments if isinstance(value, np.ndarray))

    @property
    def result(self) -> Array:
        return np.asarray(self.arguments[-1])

    def solve(self, launch: Launch) -> Array:
        """The result of one launch from the initial state, until the next launch."""
        self.result[:] = self.initial_result
        launch()
        return self.result

    def check(self, contender: str, launch: Launch, expected: Array) -> None:
        result = self.solve(launch)
        if np.array_equal(result, expected):
            return

        if result.dtype.kind == "f":
            slack = 1e-4 * np.abs(expected).mean()
            right = np.abs(result - expected) <= 1e-3 * np.abs(expected) + slack
        else:
            right = result == expected
        wrong = right.size - np.count_nonzero(right)
        if wrong > self.may_differ * right.size:
            raise SystemExit(
                f"{self.name}: {contender} differs from the plain loop in {wrong} of {right.size}"
                " values"
            )
