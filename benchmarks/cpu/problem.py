"""One launch of a kernel, with the buffers that every contender shares."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Launch = Callable[[], object]

KERNELS = Path(__file__).resolve().with_name("kernels")
PAGE_BYTES = 4096


def aligned(values: Array) -> Array:
    """A flat copy at the start of a page, which OpenCL's runtimes use without copying it again."""
    spare = np.empty(values.nbytes + PAGE_BYTES, np.uint8)
    start = -spare.ctypes.data % PAGE_BYTES
    copy = spare[start : start + values.nbytes].view(values.dtype)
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
            aligned(argument) if isinstance(argument, np.ndarray) else argument
            for argument in self.arguments
        )
        self.bytes_moved = self.bytes_moved or self.footprint
        self.initial_result = self.result.copy()

    @property
    def name(self) -> str:
        return f"{self.kernel} {self.size}"

    @property
    def family(self) -> Path:
        """The folder that has the kernel and its ports."""
        sources = KERNELS.glob("*/kernels.cu")
        return next(path.parent for path in sources if f"void {self.kernel}(" in path.read_text())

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
