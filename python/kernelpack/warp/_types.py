"""Warp's types, as a pack describes them."""

from __future__ import annotations

import ctypes
from typing import Any

from kernelpack import _description as description
from kernelpack.errors import UnsupportedError
from kernelpack.warp import _private

_ARRAY_SIZE = 56


def describe_type(warp_type: Any, *, writable: bool = True) -> description.Type:
    if _private.is_plain_array(warp_type):
        element = describe_type(warp_type.dtype)
        dimensions = warp_type.ndim
        name = f"array{f'{dimensions}d' if dimensions > 1 else ''}[{element['name']}]"
        return description.array(name, element, dimensions, _ARRAY_SIZE, writable=writable)

    if _private.is_struct(warp_type):
        return _describe_struct(warp_type)

    if not _private.is_array(warp_type) and (numbers := _private.numbers_in(warp_type)):
        scalar, size, shape = numbers
        name = _private.type_name(warp_type) if shape else scalar
        return description.number(name, scalar, size, shape)

    layout = _private.opaque_layout(warp_type)
    if layout is None:
        raise UnsupportedError(f"A pack cannot describe Warp's type {warp_type}.")
    name = _private.type_name(warp_type)
    return description.opaque(name, ctypes.sizeof(layout), ctypes.alignment(layout))


def _describe_struct(struct: Any) -> description.Type:
    name, fields = _private.struct_name(struct), _private.struct_fields(struct)
    record = description.record(name, [(field, describe_type(kind)) for field, kind, _ in fields])
    if [offset for *_, offset in fields] != [field["offset"] for field in record["fields"]]:
        raise UnsupportedError(f"Warp lays out the struct {name} in an unknown way.")
    return record
