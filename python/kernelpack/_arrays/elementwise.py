"""Arithmetic, comparisons, logic and maths functions, with NumPy's broadcasting and promotion."""

from __future__ import annotations

from typing import Protocol

from kernelpack._arrays.array import (
    BINARY,
    UNARY,
    Array,
    ArrayLike,
    as_handle,
    as_operands,
    as_output,
)
from kernelpack._core import ArrayHandle

_HELP = """NumPy's `{name}` of each element.

Results go to `out` if there is one. Its type must be of their kind or a higher one, and it may
overlap the inputs.
"""


class _Unary(Protocol):
    def __call__(self, x: ArrayLike, /, *, out: ArrayLike | None = None) -> Array: ...


class _Binary(Protocol):
    def __call__(
        self, x1: ArrayLike, x2: ArrayLike, /, *, out: ArrayLike | None = None
    ) -> Array: ...


def _returned(result: ArrayHandle, out: ArrayLike | None) -> Array:
    return out if isinstance(out, Array) else Array(result)


def _unary(name: str) -> _Unary:
    operation = UNARY[name]

    def function(x: ArrayLike, /, *, out: ArrayLike | None = None) -> Array:
        target = None if out is None else as_output(out)
        return _returned(as_handle(x).unary(operation, target), out)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = _HELP.format(name=name)
    return function


def _binary(name: str) -> _Binary:
    operation = BINARY[name]

    def function(x1: ArrayLike, x2: ArrayLike, /, *, out: ArrayLike | None = None) -> Array:
        a, b = as_operands((x1, x2))
        target = None if out is None else as_output(out)
        return _returned(ArrayHandle.binary(operation, a, b, target), out)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = _HELP.format(name=name)
    return function


positive = _unary("positive")
negative = _unary("negative")
abs = _unary("abs")
sign = _unary("sign")
square = _unary("square")
reciprocal = _unary("reciprocal")
conj = _unary("conj")
floor = _unary("floor")
ceil = _unary("ceil")
trunc = _unary("trunc")
round = _unary("round")
bitwise_invert = _unary("bitwise_invert")
logical_not = _unary("logical_not")
isnan = _unary("isnan")
isinf = _unary("isinf")
isfinite = _unary("isfinite")
signbit = _unary("signbit")
sqrt = _unary("sqrt")
cbrt = _unary("cbrt")
exp = _unary("exp")
exp2 = _unary("exp2")
expm1 = _unary("expm1")
log = _unary("log")
log2 = _unary("log2")
log10 = _unary("log10")
log1p = _unary("log1p")
sin = _unary("sin")
cos = _unary("cos")
tan = _unary("tan")
asin = _unary("asin")
acos = _unary("acos")
atan = _unary("atan")
sinh = _unary("sinh")
cosh = _unary("cosh")
tanh = _unary("tanh")
asinh = _unary("asinh")
acosh = _unary("acosh")
atanh = _unary("atanh")

add = _binary("add")
subtract = _binary("subtract")
multiply = _binary("multiply")
divide = _binary("divide")
floor_divide = _binary("floor_divide")
remainder = _binary("remainder")
fmod = _binary("fmod")
pow = _binary("pow")
minimum = _binary("minimum")
maximum = _binary("maximum")
atan2 = _binary("atan2")
hypot = _binary("hypot")
copysign = _binary("copysign")
logaddexp = _binary("logaddexp")
ldexp = _binary("ldexp")
bitwise_and = _binary("bitwise_and")
bitwise_or = _binary("bitwise_or")
bitwise_xor = _binary("bitwise_xor")
bitwise_left_shift = _binary("bitwise_left_shift")
bitwise_right_shift = _binary("bitwise_right_shift")
equal = _binary("equal")
not_equal = _binary("not_equal")
less = _binary("less")
less_equal = _binary("less_equal")
greater = _binary("greater")
greater_equal = _binary("greater_equal")
logical_and = _binary("logical_and")
logical_or = _binary("logical_or")
logical_xor = _binary("logical_xor")


def frexp(x: ArrayLike, /) -> tuple[Array, Array]:
    """Mantissas, and exponents as int32."""
    source = as_handle(x)
    return Array(source.unary(UNARY["mantissa"], None)), Array(
        source.unary(UNARY["exponent"], None)
    )


def modf(x: ArrayLike, /) -> tuple[Array, Array]:
    """Fractional parts, and whole parts."""
    source = Array(as_handle(x))
    fraction = Array(source._handle.unary(UNARY["fraction"], None))
    return fraction, trunc(source.astype(fraction.dtype, copy=False))


def clip(x: ArrayLike, /, min: ArrayLike | None = None, max: ArrayLike | None = None) -> Array:
    """Each element, brought within the bounds that are given."""
    raised = Array(as_handle(x)).copy() if min is None else maximum(x, min)
    return raised if max is None else minimum(raised, max)
