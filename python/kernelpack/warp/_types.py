"""Which layouts the installed Warp's kernels take, and its types as a pack describes them."""

from __future__ import annotations

import ctypes
import importlib
import re
from typing import Any

from kernelpack import _description as description
from kernelpack._front_end import require
from kernelpack.errors import UnsupportedError

_OLDEST_VERSION = (1, 13)
_ARRAY_SIZE = 56

# Each field's name, offset and size. The bounds are those of a launch in three dimensions.
_ARRAY_LAYOUT = (
    ("data", 0, 8),
    ("grad", 8, 8),
    ("shape", 16, 16),
    ("strides", 32, 16),
    ("ndim", 48, 2),
    ("flags", 50, 2),
)
_BOUNDS_LAYOUTS = {
    (("shape", 0, 16), ("ndim", 16, 4), ("size", 24, 8)): "1.13",
    (("shape", 0, 12), ("size", 16, 8), ("coord_mult", 24, 8)): "1.14",
}

_INDIRECT_ARRAYS = ("indexedarray", "fabricarray", "indexedfabricarray")


def internal(name: str) -> Any:
    """A module of Warp's implementation. No public call gives its source or its signatures."""
    return importlib.import_module(f"warp._src.{name}")


def detect_abi() -> str:
    """The ABI's name, which is the first supported release with it. Refuses one that is unknown."""
    version = require("warp", "warp").config.version
    advice = "Warp 1.13 to 1.20 are known to work: pip install 'warp-lang>=1.13,<1.21'"
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_VERSION:
        raise UnsupportedError(f"Warp {version} is too old: its ABI is unknown. {advice}")
    try:
        types = internal("types")
        array = _layout(types.array_t)
        bounds = _layout(type(types.launch_bounds_t((1, 1, 1))))
    except (ImportError, AttributeError, TypeError) as error:
        raise UnsupportedError(f"Warp {version} has an unknown ABI ({error}). {advice}") from error
    if array != _ARRAY_LAYOUT or bounds not in _BOUNDS_LAYOUTS:
        raise UnsupportedError(
            f"Warp {version} has an unknown ABI: its arrays are {array} and its launch bounds "
            f"{bounds}. {advice}"
        )
    return _BOUNDS_LAYOUTS[bounds]


def is_plain_array(warp_type: Any) -> bool:
    types = internal("types")
    return bool(types.matches_array_class(warp_type, types.array))


def is_indirect_array(warp_type: Any) -> bool:
    return bool(internal("types").is_array(warp_type)) and not is_plain_array(warp_type)


def describe_type(warp_type: Any, *, writable: bool = True) -> description.Type:
    types = internal("types")
    if is_plain_array(warp_type):
        element = describe_type(warp_type.dtype)
        dimensions = warp_type.ndim
        name = f"array{f'{dimensions}d' if dimensions > 1 else ''}[{element['name']}]"
        return description.array(name, element, dimensions, _ARRAY_SIZE, writable=writable)

    if isinstance(warp_type, internal("codegen").Struct):
        return _describe_struct(warp_type)

    scalar = getattr(warp_type, "_wp_scalar_type_", warp_type)
    scalar = {int: types.int32, float: types.float32, bool: types.bool}.get(scalar, scalar)
    if scalar in types.scalar_and_bool_types:
        shape = getattr(warp_type, "_shape_", ())
        name = types.type_repr(warp_type) if shape else scalar.__name__
        return description.number(name, scalar.__name__, ctypes.sizeof(scalar._type_), shape)

    layout = _opaque_layout(warp_type)
    name = types.type_repr(warp_type)
    return description.opaque(name, ctypes.sizeof(layout), ctypes.alignment(layout))


def _describe_struct(struct: Any) -> description.Type:
    fields = [(name, describe_type(var.type)) for name, var in struct.vars.items()]
    record = description.record(struct.cls.__name__, fields)
    offsets = [getattr(struct.ctype, name).offset for name in struct.vars]
    if offsets != [field["offset"] for field in record["fields"]]:
        raise UnsupportedError(f"Warp lays out the struct {struct.key} in an unknown way.")
    return record


def _opaque_layout(warp_type: Any) -> Any:
    for name in _INDIRECT_ARRAYS:
        home = internal("fabric" if "fabric" in name else "types")
        if internal("types").matches_array_class(warp_type, getattr(home, name)):
            return getattr(home, f"{name}_t")
    layout = getattr(warp_type, "_wp_ctype_", warp_type)
    if not (isinstance(layout, type) and issubclass(layout, ctypes.Structure)):
        raise UnsupportedError(f"A pack cannot describe Warp's type {warp_type}.")
    return layout


def _layout(structure: Any) -> tuple[tuple[str, int, int], ...]:
    fields = ((name, getattr(structure, name)) for name, *_ in structure._fields_)
    return tuple((name, field.offset, field.size) for name, field in fields)
