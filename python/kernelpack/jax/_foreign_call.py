"""A launch as a call through XLA's foreign function interface. xla_call.cpp is the other side.

The call's attributes hold all but the arrays, so a compiled or exported program needs only that
its kernels were wrapped. The attribute `arguments` lists them as `_Token`s, each with one number.
"""

from __future__ import annotations

import enum
import functools
import numbers
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from kernelpack import _core
from kernelpack._operators.callee import Callee, Launch, default_name
from kernelpack._operators.leaves import Leaf
from kernelpack.errors import InvalidArgumentError

# Exported programs hold this, so a change to the attributes needs another.
_TARGET = "kernelpack_launch_1"

_names: set[str] = set()


class _Token(enum.IntEnum):
    NONE = 0
    INTEGER = 1
    UNSIGNED = 2
    REAL = 3  # The bits of a double.
    OPERAND = 4
    RESULT = 5
    NUMBERS = 6  # An operand that the kernel takes by value.
    LIST = 7  # So many items follow.
    TENSOR_MAP = 8  # Its array follows. The number tells the attributes that describe it.


class _Encoded(NamedTuple):
    token: _Token
    number: int = 0
    following: _Encoded | None = None


@functools.cache
def _register_target() -> None:
    for platform, on_gpu in (("cpu", False), ("CUDA", True)):
        jax.ffi.register_ffi_target(_TARGET, _core.xla_handler(on_gpu), platform=platform)


def _is_array(value: Any) -> bool:
    """Also of a tracer."""
    return isinstance(value, jax.Array | np.ndarray)


class ForeignCall:
    """A kernel that XLA can call."""

    def __init__(self, callee: Callee) -> None:
        _register_target()
        self._callee = callee
        self._name = default_name([callee], _names)
        _core.register_xla_kernel(self._name, callee.kernel, callee.is_adjoint)
        _names.add(self._name)

    def __call__(self, launch: Launch, values: Sequence[Any]) -> dict[int, Any]:
        """Gives the new value of each written array, by the index of its leaf."""
        callee = self._callee
        buffers = _Buffers(callee.name)
        pairs = zip(callee.leaves, values, strict=True)
        encoded = [buffers.add(index, leaf, value) for index, (leaf, value) in enumerate(pairs)]

        attributes = {name: self._integers(name, value) for name, value in launch.items()}
        for index, keywords in callee.tensor_maps.items():
            encoded[index] = _Encoded(
                _Token.TENSOR_MAP, index, encoded[index] or _Encoded(_Token.NONE)
            )
            for name, value in keywords.items():
                attributes[f"map{index}_{name}"] = self._integers(name, value)
        attributes["arguments"] = np.array(_serialize(list(callee.arguments(encoded))), np.int64)

        call = jax.ffi.ffi_call(
            _TARGET,
            list(buffers.results.values()),
            input_output_aliases=buffers.aliases,
            vmap_method="sequential",
        )
        results = call(*buffers.operands, kernel=self._name, **attributes)
        return dict(zip(buffers.results, results, strict=True))

    def _integers(self, name: str, value: Any) -> Any:
        try:
            items = value if isinstance(value, list | tuple) else [value]
            return np.array([operator.index(item) for item in items], np.int64)
        except (TypeError, OverflowError):
            raise InvalidArgumentError(
                f"The {name} of {self._callee.name} is made of 64-bit integers that are known "
                f"while JAX traces, such as an array's shape, but is {value}."
            ) from None


class _Buffers:
    """Gathers a call's operands and results."""

    def __init__(self, kernel: str) -> None:
        self._kernel = kernel
        self.operands: list[Any] = []
        self.results: dict[int, Any] = {}
        self.aliases: dict[int, int] = {}

    def add(self, index: int, leaf: Leaf, value: Any) -> Any:
        if value is None:
            return None
        if leaf.kind == "array":
            return self._add_array(index, leaf, value)
        if leaf.is_list and not (len(value) == 1 and _is_array(value[0])):
            return [self._add_number(leaf, item) for item in value]
        return self._add_number(leaf, value[0] if leaf.is_list else value)

    def _add_operand(self, value: Any) -> int:
        self.operands.append(value)
        return len(self.operands) - 1

    def _add_array(self, index: int, leaf: Leaf, value: Any) -> _Encoded:
        is_declared = leaf.written and isinstance(value, jax.ShapeDtypeStruct)
        if not is_declared and not _is_array(value):
            wanted = "an array, a jax.ShapeDtypeStruct" if leaf.written else "an array"
            raise self._refusal(leaf, f"{wanted} or None", value)
        if not leaf.written:
            return _Encoded(_Token.OPERAND, self._add_operand(value))

        position = len(self.results)
        dtype = jax.dtypes.canonicalize_dtype(value.dtype)
        self.results[index] = jax.ShapeDtypeStruct(value.shape, dtype)
        if not is_declared:
            self.aliases[self._add_operand(value)] = position
        return _Encoded(_Token.RESULT, position)

    def _add_number(self, leaf: Leaf, value: Any) -> Any:
        if isinstance(value, jax.Array):
            return _Encoded(_Token.NUMBERS, self._add_operand(value))
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, list):
            return [self._add_number(leaf, item) for item in value]

        if isinstance(value, numbers.Integral) and -(2**63) <= int(value) < 2**63:
            return _Encoded(_Token.INTEGER, int(value))
        if isinstance(value, numbers.Integral) and 0 <= int(value) < 2**64:
            return _Encoded(_Token.UNSIGNED, int(value) - 2**64)
        if isinstance(value, float):
            return _Encoded(_Token.REAL, int(np.float64(value).view(np.int64)))
        raise self._refusal(leaf, "numbers of at most 64 bits", value)

    def _refusal(self, leaf: Leaf, wanted: str, value: Any) -> InvalidArgumentError:
        return InvalidArgumentError(
            f"The argument '{leaf.name}' of {self._kernel} takes {wanted}, but got a "
            f"{type(value).__name__}."
        )


def _serialize(item: Any) -> list[int]:
    if item is None:
        return [_Token.NONE, 0]
    if isinstance(item, _Encoded):
        return [item.token, item.number, *(_serialize(item.following) if item.following else ())]
    return [_Token.LIST, len(item), *(number for part in item for number in _serialize(part))]
