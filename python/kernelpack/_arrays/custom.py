"""Your own elementwise operations, reductions and scans, from C++ expressions.

`define` gives CUDA source, which becomes an ordinary module. An operation is made from the module
alone, so where it runs there need be no source and no compiler:

    source = kp.Elementwise.define("float a, float x, float y", "float z", "z = a * x + y")
    saxpy = kp.Elementwise(kp.Module("saxpy", source))            # compiled once, then cached
    saxpy = kp.Elementwise(kp.Pack("app.kpk").module("saxpy"))    # or found by name
"""

from __future__ import annotations

from typing import Any

from kernelpack._arrays.array import (
    Array,
    ArrayLike,
    ShapeLike,
    as_axes,
    as_axis,
    as_operands,
    as_output,
)
from kernelpack._arrays.reductions import scan_kind
from kernelpack._core import ArrayHandle, Module, Source
from kernelpack.errors import InvalidArgumentError


class _Operation:
    def __init__(self, module: Module) -> None:
        if not isinstance(module, Module):
            kind = type(self).__name__
            raise InvalidArgumentError(f"{kind} takes a Module: Module(name, {kind}.define(...)).")
        self.module = module

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.module.name}>"


class Elementwise(_Operation):
    """Statements that are run for each element of inputs that broadcast together."""

    @staticmethod
    def define(inputs: str, outputs: str, body: str, *, preamble: str = "") -> Source:
        """`inputs` and `outputs` read "float a, int64 n". `body` may use the position `i`."""
        return ArrayHandle.elementwise_source([inputs, outputs, body, preamble])

    def __call__(self, *inputs: ArrayLike, out: ArrayLike | None = None) -> Any:
        """Gives an Array, or a tuple if there are several outputs. `out` is likewise."""
        given = () if out is None else out if isinstance(out, tuple) else (out,)
        operands = as_operands((*inputs, *given))[: len(inputs)]
        outputs = [as_output(array) for array in given]
        results = [Array(h) for h in ArrayHandle.run_elementwise(self.module, operands, outputs)]
        return results[0] if len(results) == 1 else tuple(results)


class Reduction(_Operation):
    """Combines what each element of inputs that broadcast together contributes."""

    @staticmethod
    def define(
        inputs: str, type: str, *, combine: str, identity: str, map: str = "", preamble: str = ""
    ) -> Source:
        """`map` is an element's value; `combine` is associative and commutative in `a` and `b`."""
        return ArrayHandle.reduction_source([inputs, type, map, combine, identity, preamble])

    def __call__(
        self, *inputs: ArrayLike, axis: ShapeLike | None = None, keepdims: bool = False
    ) -> Array:
        axes = None if axis is None else as_axes(axis)
        return Array(ArrayHandle.run_reduction(self.module, as_operands(inputs), axes, keepdims))


class Scan(_Operation):
    """Like a Reduction, but gives the running results along one axis."""

    @staticmethod
    def define(
        inputs: str, type: str, *, combine: str, identity: str, map: str = "", preamble: str = ""
    ) -> Source:
        """`map` is an element's value; `combine` is associative, and `a` comes before `b`."""
        return ArrayHandle.scan_source([inputs, type, map, combine, identity, preamble])

    def __call__(
        self,
        *inputs: ArrayLike,
        axis: int | None = None,
        include_initial: bool = False,
        exclusive: bool = False,
    ) -> Array:
        """The options are those of `cumulative_sum`."""
        along = None if axis is None else as_axis(axis)
        kind = scan_kind(exclusive, include_initial)
        return Array(ArrayHandle.run_scan(self.module, as_operands(inputs), along, kind))
