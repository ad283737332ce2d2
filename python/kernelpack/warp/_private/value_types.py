"""Warp's types: arrays, structs and numbers."""

from __future__ import annotations

import ctypes
from typing import Any

from kernelpack.warp._private.access import inside, public_warp

_INDIRECT_ARRAYS = ("indexedarray", "fabricarray", "indexedfabricarray")


def is_array(warp_type: Any) -> bool:
    return bool(inside("types").is_array(warp_type))


def is_plain_array(warp_type: Any) -> bool:
    return bool(inside("types").matches_array_class(warp_type, public_warp().array))


def array_kind(warp_type: Any) -> str:
    return next((name for name in _INDIRECT_ARRAYS if _is_indirect(warp_type, name)), "array")


def _is_indirect(warp_type: Any, name: str) -> bool:
    return bool(inside("types").matches_array_class(warp_type, getattr(public_warp(), name)))


def is_struct(warp_type: Any) -> bool:
    return isinstance(warp_type, inside("codegen").Struct)


def struct_name(struct: Any) -> str:
    return str(struct.cls.__name__)


def struct_fields(struct: Any) -> list[tuple[str, Any, int]]:
    """Each one's name, type and offset."""
    fields = struct.vars.items()
    return [(name, field.type, getattr(struct.ctype, name).offset) for name, field in fields]


def struct_values(value: Any) -> list[Any] | None:
    """Those of the fields, if `value` is an instance of a struct."""
    if not isinstance(value, inside("codegen").StructInstance):
        return None
    return [getattr(value, name) for name in value._cls.vars]


def numbers_in(warp_type: Any) -> tuple[str, int, tuple[int, ...]] | None:
    """For a scalar, vector or matrix: NumPy's name for its numbers, their size, and its shape."""
    types = inside("types")
    scalar = getattr(warp_type, "_wp_scalar_type_", warp_type)
    aliases = {int: types.int32, float: types.float32, bool: types.bool}
    scalar = (
        types.uint64 if scalar is getattr(types, "handle", None) else aliases.get(scalar, scalar)
    )
    if scalar not in types.scalar_and_bool_types:
        return None
    return scalar.__name__, ctypes.sizeof(scalar._type_), getattr(warp_type, "_shape_", ())


def opaque_layout(warp_type: Any) -> Any:
    """The ctypes structure in which a kernel takes another kind of value, if there is one."""
    if is_array(warp_type):
        name = array_kind(warp_type)
        return getattr(inside("fabric" if "fabric" in name else "types"), f"{name}_t")
    layout = getattr(warp_type, "_wp_ctype_", warp_type)
    return layout if isinstance(layout, type) and issubclass(layout, ctypes.Structure) else None


def type_name(warp_type: Any) -> str:
    return str(inside("types").type_repr(warp_type))


def type_code(value: Any) -> str | None:
    """A short text for a type. There is none for what is no type of Warp's."""
    try:
        code = str(inside("types").get_type_code(value))
    except (TypeError, ValueError):
        return None
    return None if code == "c" else code  # Older releases give that for all that can be called.
