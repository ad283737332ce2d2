"""Random arrays. A seed gives the same bits on every GPU and on the CPU.

x = kp.random.Philox(42, device="cpu").normal((1000, 3), dtype=kp.float32)
"""

from __future__ import annotations

import operator
from _thread import allocate_lock
from collections.abc import Callable

from kernelpack._arrays.array import Array, Placement, ShapeLike, as_integers, as_stream
from kernelpack._arrays.dtypes import DTypeLike, as_dtype, float64
from kernelpack._core import ArrayHandle, Device, GeneratorHandle, Stream
from kernelpack.errors import InvalidArgumentError

__all__ = ["Generator", "Mrg32k3a", "Philox", "Sobol", "Xorwow"]


def _unsigned(name: str, value: int, bits: int = 64) -> int:
    if not hasattr(value, "__index__") or not 0 <= operator.index(value) < 2**bits:
        raise InvalidArgumentError(
            f"The {name} must be an integer from 0 to 2**{bits} - 1, not {value!r}."
        )
    return operator.index(value)


class Generator:
    """A position in a sequence of numbers, which each draw moves on. Threads may share one."""

    def __init__(self, handle: GeneratorHandle, device: Device) -> None:
        self._handle = handle
        self._lock = allocate_lock()
        self.device = device

    @property
    def offset(self) -> int:
        """How many 32-bit outputs have been used or skipped; for Sobol, how many points."""
        with self._lock:
            return self._handle.offset

    def skip(self, count: int) -> None:
        """Moves `offset` on, at no cost."""
        with self._lock:
            self._handle.skip(_unsigned("count", count))

    def _draw(self, draw: Callable[..., ArrayHandle], shape: ShapeLike, *options: object) -> Array:
        with self._lock:
            return Array(draw(as_integers(shape), *options))

    def bits(self, shape: ShapeLike) -> Array:
        """The generator's own output, as uint32."""
        return self._draw(self._handle.bits, shape)

    def uniform(
        self, shape: ShapeLike, *, low: float = 0, high: float = 1, dtype: DTypeLike = float64
    ) -> Array:
        """Above `low` and up to `high`, as float32 or float64."""
        return self._draw(self._handle.uniform, shape, as_dtype(dtype).name, low, high)

    def normal(
        self, shape: ShapeLike, *, mean: float = 0, deviation: float = 1, dtype: DTypeLike = float64
    ) -> Array:
        """Normal numbers, as float32 or float64."""
        return self._draw(self._handle.normal, shape, as_dtype(dtype).name, mean, deviation)

    def log_normal(
        self, shape: ShapeLike, *, mean: float = 0, deviation: float = 1, dtype: DTypeLike = float64
    ) -> Array:
        """The exponential of `normal`."""
        return self._draw(self._handle.log_normal, shape, as_dtype(dtype).name, mean, deviation)

    def poisson(self, shape: ShapeLike, *, mean: float = 1) -> Array:
        """Counts as int64, for a `mean` from 0 to 1e10."""
        return self._draw(self._handle.poisson, shape, mean)


class _Pseudorandom(Generator):
    _make: Callable[[Stream, int, int], GeneratorHandle]

    def __init__(
        self, seed: int, *, subsequence: int = 0, offset: int = 0, device: Placement = None
    ) -> None:
        """The numbers are the arguments of `curand_init`. Subsequences do not overlap."""
        stream = as_stream(device)
        self.seed = _unsigned("seed", seed)
        self.subsequence = _unsigned("subsequence", subsequence)
        super().__init__(type(self)._make(stream, self.seed, self.subsequence), stream.device)
        self.skip(_unsigned("offset", offset))


class Philox(_Pseudorandom):
    """Philox4x32-10: the quickest here, and the one to choose."""

    _make = GeneratorHandle.philox


class Xorwow(_Pseudorandom):
    """Marsaglia's XORWOW, which is cuRAND's default."""

    _make = GeneratorHandle.xorwow


class Mrg32k3a(_Pseudorandom):
    """L'Ecuyer's MRG32k3a."""

    _make = GeneratorHandle.mrg32k3a


class Sobol(Generator):
    """Sobol's 2**32 points in up to 3,667 dimensions, scrambled if there is a `seed`.

    A draw counts points, and its result has one more axis, of their coordinates.
    """

    def __init__(
        self, dimensions: int, *, seed: int | None = None, offset: int = 0, device: Placement = None
    ) -> None:
        stream = as_stream(device)
        self.dimensions = _unsigned("number of dimensions", dimensions, bits=31)
        self.seed = None if seed is None else _unsigned("seed", seed)
        super().__init__(GeneratorHandle.sobol(stream, self.dimensions, self.seed), stream.device)
        self.skip(_unsigned("offset", offset))
