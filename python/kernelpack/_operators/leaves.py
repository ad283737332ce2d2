"""A kernel's parameters as a flat list, since a framework must see each array and each number.

`step(Step s, float3 wind)`, with `struct Step { const float* x; int n; }`, has the leaves `s_x`,
`s_n` and `wind`. torch.compile traces `flatten`, so that keeps to plain Python.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from kernelpack._core import Parameter
from kernelpack.errors import InvalidArgumentError, UnsupportedError

Kind = Literal["array", "boolean", "integer", "unsigned64", "real"]

_MAP_KEYWORDS = {
    "box",
    "swizzle",
    "l2_promotion",
    "element_strides",
    "nan_fill",
    "tf32",
    "read_only",
}


class Leaf(NamedTuple):
    """An array, a number, or the numbers of a vector or matrix."""

    name: str
    kind: Kind
    is_list: bool = False
    written: bool = False
    is_mapped: bool = False  # The kernel takes a tensor map of the array.
    is_promised: bool = False  # It is not written, although its signature would allow that.


class Group(NamedTuple):
    """A struct, a C array of anything but numbers, or a kernel's whole list of parameters."""

    name: str
    members: tuple[str, ...]  # Empty where the parts go only by position.
    parts: tuple[Leaf | Group, ...]


class Declarations(NamedTuple):
    """What the user says of parameters, by their names, where their types do not tell."""

    read_only: Collection[str] = ()
    tensor_maps: Mapping[str, Mapping[str, Any]] = MappingProxyType({})


def tree_of(kernel: str, parameters: Sequence[Parameter], declared: Declarations) -> Group:
    parts = (
        _node_of(kernel, parameter.name or f"argument{position}", parameter, declared)
        for position, parameter in enumerate(parameters, 1)
    )
    return Group(kernel, (), tuple(parts))


def _node_of(kernel: str, name: str, parameter: Parameter, declared: Declarations) -> Leaf | Group:
    is_promised = name in declared.read_only
    if parameter.kind in ("pointer", "view") and parameter.type:
        return Leaf(
            name, "array", written=parameter.writable and not is_promised, is_promised=is_promised
        )
    if parameter.kind == "aggregate" and "CUtensorMap" in parameter.type:
        is_promised |= bool(_map_keywords(kernel, name, declared).get("read_only"))
        return Leaf(name, "array", written=not is_promised, is_mapped=True, is_promised=is_promised)

    if parameter.kind in ("scalar", "integer") and parameter.type:
        return Leaf(name, _kind_of(parameter.dtype), is_list=_is_complex(parameter.dtype))
    if parameter.kind == "aggregate" and parameter.dtype:
        return Leaf(name, _kind_of(parameter.dtype), is_list=True)

    if parameter.kind == "array":
        element = parameter.members[0]
        if element.kind == "scalar" and not _is_complex(element.dtype):
            return Leaf(name, _kind_of(element.dtype), is_list=True)
        indices = range(math.prod(parameter.shape))
        items = (_node_of(kernel, f"{name}_{i}", element, declared) for i in indices)
        return Group(name, (), tuple(items))

    if parameter.kind == "aggregate" and parameter.members:
        members = parameter.members
        parts = (_node_of(kernel, f"{name}_{member.name}", member, declared) for member in members)
        return Group(name, tuple(member.name for member in members), tuple(parts))

    problem = (
        f"is {parameter.type}, which can only be given as bytes"
        if parameter.type
        else "has no recorded type, as the code was built elsewhere"
    )
    raise UnsupportedError(
        f"{kernel} cannot be an operator: its parameter '{name}' {problem}. An operator must "
        "know every array that its kernel reads and writes."
    )


def _map_keywords(kernel: str, name: str, declared: Declarations) -> Mapping[str, Any]:
    keywords = declared.tensor_maps.get(name, {})
    if "box" not in keywords:
        raise InvalidArgumentError(
            f"The parameter '{name}' of {kernel} is a tensor map. Tell wrap() how to make it of an "
            f"array: tensor_maps={{'{name}': {{'box': ...}}}}."
        )
    if unknown := set(keywords) - _MAP_KEYWORDS:
        raise InvalidArgumentError(f"The tensor map '{name}' has no keyword '{min(unknown)}'.")
    return keywords


def _is_complex(dtype: str | None) -> bool:
    return dtype in ("complex64", "complex128")


def _kind_of(dtype: str | None) -> Kind:
    if dtype == "bool":
        return "boolean"
    if dtype == "uint64":
        return "unsigned64"
    return "integer" if dtype is None or "int" in dtype else "real"


def leaves_of(node: Leaf | Group) -> tuple[Leaf, ...]:
    if isinstance(node, Leaf):
        return (node,)
    return tuple(leaf for part in node.parts for leaf in leaves_of(part))


def flatten(node: Leaf | Group, value: Any) -> list[Any]:
    """The value of each leaf."""
    if isinstance(node, Leaf):
        return [_numbers_in(value) if node.is_list else value]

    values = []
    for part, item in zip(node.parts, _items_of(node, value), strict=True):
        values += flatten(part, item)
    return values


def _numbers_in(value: Any) -> list[Any]:
    if isinstance(value, complex):
        return [value.real, value.imag]
    if isinstance(value, list | tuple):
        return [number for item in value for number in _numbers_in(item)]
    return [value]


def _items_of(group: Group, value: Any) -> Sequence[Any]:
    """The parts of a struct's value, in the struct's order."""
    if isinstance(value, complex):  # Numba describes one as a struct.
        value = value.real, value.imag
    elif isinstance(value, tuple):
        if group.members and hasattr(value, "_fields"):
            value = dict(zip(value._fields, value, strict=True))
    elif dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}

    if isinstance(value, dict) and set(value) == set(group.members):
        return [value[member] for member in group.members]
    if isinstance(value, list | tuple) and len(value) == len(group.parts):
        return value

    wanted = ", ".join(group.members or [part.name for part in group.parts])
    given = f"a {type(value).__name__}"
    if isinstance(value, dict):
        given = f"the members {', '.join(map(str, value))}"
    elif isinstance(value, list | tuple):
        given = f"{len(value)} values"
    raise InvalidArgumentError(f"{group.name} takes ({wanted}), but got {given}.")


def assemble(group: Group, values: Iterator[Any]) -> list[Any]:
    """The inverse of `flatten`, with each struct as a list."""
    return [
        next(values) if isinstance(part, Leaf) else assemble(part, values) for part in group.parts
    ]
