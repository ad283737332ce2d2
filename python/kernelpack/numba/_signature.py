"""Numba's types, as a pack describes them."""

from __future__ import annotations

import inspect
from typing import Any

from kernelpack import _description as description
from kernelpack._front_end import require
from kernelpack.errors import InvalidArgumentError, UnsupportedError

# An array is five words, and then an extent and a stride for each dimension.
_ARRAY_WORDS = 5
_MOST_DIMENSIONS = 8


def describe_parameters(function: Any, signature: Any) -> description.Type:
    sigutils = require("numba.cuda.core.sigutils", "numba")
    try:
        types, _ = sigutils.normalize_signature(signature)
    except Exception as error:
        raise InvalidArgumentError(f"{signature!r} is no Numba signature: {error}") from error
    names = list(inspect.signature(function).parameters)
    if len(names) != len(types):
        raise InvalidArgumentError(
            f"{function.__name__} has {len(names)} parameters, and its signature {len(types)}."
        )
    return description.record("parameters", zip(names, map(_describe_value, types), strict=True))


def _describe_value(numba_type: Any) -> description.Type:
    types = require("numba.cuda.types", "numba")
    if isinstance(numba_type, types.Array) and numba_type.ndim <= _MOST_DIMENSIONS:
        element = _describe_element(numba_type.dtype)
        dimensions = numba_type.ndim
        order = numba_type.layout
        name = f"array{f'{dimensions}d' if dimensions != 1 else ''}[{element['name']}"
        name += "]" if order == "A" else f", order {order}]"
        size = description.POINTER_SIZE * (_ARRAY_WORDS + 2 * dimensions)
        return description.array(
            name, element, dimensions, size, writable=numba_type.mutable, order=order
        )
    if isinstance(numba_type, types.CPointer | types.Record):
        # A record is passed by its address on the device.
        is_record = isinstance(numba_type, types.Record)
        element = _describe_element(numba_type if is_record else numba_type.dtype)
        return description.pointer(f"pointer[{element['name']}]", element)
    if isinstance(numba_type, types.BaseTuple):
        items = [_describe_value(item) for item in numba_type]
        name = f"tuple[{', '.join(item['name'] for item in items)}]"
        return description.record(name, ((f"item{i}", item) for i, item in enumerate(items)))
    if isinstance(numba_type, types.Complex):
        part = _describe_element(numba_type.underlying_float)
        return description.record(numba_type.name, [("real", part), ("imag", part)])
    if isinstance(numba_type, types.EnumMember):
        return _describe_value(numba_type.dtype)
    return _describe_element(numba_type)


def _describe_element(numba_type: Any) -> description.Type:
    types = require("numba.cuda.types", "numba")
    if isinstance(numba_type, types.Boolean):
        return description.number("bool", "bool", 1)
    if isinstance(numba_type, types.Integer | types.Float | types.Complex):
        return description.number(numba_type.name, numba_type.name, numba_type.bitwidth // 8)
    if isinstance(numba_type, require("numba.cuda.types.ext_types", "numba").Bfloat16):
        return description.number("bfloat16", "bfloat16", 2)
    if isinstance(numba_type, types.NPDatetime | types.NPTimedelta):
        # A count of units. The launch reads the unit from the name, which is NumPy's.
        return description.number(numba_type.name.removesuffix("[]"), "int64", 8)
    if isinstance(numba_type, types.Record):
        alignment = numba_type.dtype.alignment if numba_type.aligned else 1
        return description.opaque(f"record of {numba_type.size} bytes", numba_type.size, alignment)
    raise UnsupportedError(f"A kernel in a pack cannot take Numba's type {numba_type}.")
