"""Names and schemas, by which PyTorch's dispatcher knows an operator."""

from __future__ import annotations

import hashlib
import keyword
import re
import uuid
from collections.abc import Callable, Sequence
from typing import Any

import torch

from kernelpack import _core
from kernelpack._operators.callee import Callee, as_identifier, default_name, unused_name
from kernelpack._operators.gradient import Gradient
from kernelpack._operators.leaves import Leaf
from kernelpack.errors import InvalidArgumentError, LimitError
from kernelpack.torch._launching import launch_now

_NAMESPACE = "kernelpack"
_MOST_ARGUMENTS = 64  # The dispatcher's limit.

# A Scalar can be past the range of an int, and unlike a float it can depend on dynamic sizes.
_NUMBER_TYPES = {"boolean": "bool", "integer": "SymInt", "unsigned64": "Scalar", "real": "Scalar"}
_OPTIONS = {
    "shared_bytes": "SymInt shared_bytes=0",
    "cooperative": "bool cooperative=False",
    "cluster": "int[]? cluster=None",
    "programmatic": "bool programmatic=False",
    "shared_carveout": "int? shared_carveout=None",
    "tiled": "bool? tiled=None",
}
# PyTorch passes an operator's arguments by keyword to functions that have these of their own.
_RESERVED = ("self", "mode", "ctx", "op", "func", "recipe", *keyword.kwlist)

# An operator is unregistered when its library is collected.
_libraries: dict[str, torch.library.Library] = {}


class _Taken:
    def __contains__(self, name: object) -> bool:
        return f"{_NAMESPACE}::{name}" in _libraries


def claim_name(given: str | None, callees: Sequence[Callee]) -> str:
    if given is None:
        return f"{_NAMESPACE}::{default_name(callees, _Taken())}"

    if not re.fullmatch(r"[A-Za-z_]\w*::[A-Za-z_]\w*", given, re.ASCII):
        raise InvalidArgumentError(f"An operator's name is like 'mylibrary::axpy', not {given!r}.")
    namespace, _, name = given.partition("::")
    if hasattr(getattr(torch.ops, namespace), name):
        raise InvalidArgumentError(f"There is an operator named {given} already.")
    return given


def recipe_of(gradient: Gradient | None, in_place: bool) -> str:
    """Stands for all that shapes a compiled graph, and that the operator's name does not tell.

    It is an argument that nothing reads. PyTorch keeps compiled backward passes on disk, by the
    forward graph alone, and would otherwise reuse one after `wrap` had been given other settings.
    """
    settings: list[object] = [_core.version(), in_place]
    if gradient:
        settings += [gradient.feeds, gradient.backward.extents]
    if gradient and gradient.runs_python:
        settings.append(uuid.uuid4())  # Nothing tells whether a function is what it was.
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:16]


def _type_of(leaf: Leaf, position: int) -> str:
    if leaf.kind == "array":
        return f"Tensor(a{position}!)?" if leaf.written else "Tensor?"
    return _NUMBER_TYPES[leaf.kind] + ("[]" if leaf.is_list else "")


def schema_of(callee: Callee) -> str:
    """`(SymInt[] grid, SymInt[] block, Tensor? x, Tensor(a1!)? y, *, ...) -> ()`."""
    room = _MOST_ARGUMENTS - len(callee.extents) - len(callee.options) - 1
    if len(callee.leaves) > room:
        raise LimitError(
            f"{callee.name} takes {len(callee.leaves)} arrays and numbers, counting its structs' "
            f"members. An operator has room for {room}."
        )

    arguments = [f"SymInt[] {name}" for name in callee.extents]
    taken = {*_RESERVED, *callee.extents, *callee.options}
    for position, leaf in enumerate(callee.leaves):
        name = unused_name(as_identifier(leaf.name), taken)
        taken.add(name)
        arguments.append(f"{_type_of(leaf, position)} {name}")

    arguments += ["*", *(_OPTIONS[name] for name in callee.options), 'str recipe=""']
    return f"({', '.join(arguments)}) -> ()"


def register(name: str, callee: Callee, differentiate: Callable[..., None]) -> Any:
    """Gives the new operator. `differentiate` is its kernel for autograd, and gets the key set."""
    extents = callee.extents

    def run(*arguments: Any, recipe: str = "", **options: Any) -> None:
        options.update(zip(extents, arguments, strict=False))
        launch_now(callee, options, arguments[len(extents) :])

    namespace, _, own_name = name.partition("::")
    library = torch.library.Library(namespace, "FRAGMENT")
    # A pointer carries no strides, so the compiler must keep the layout that the user had.
    tags = (torch.Tag.needs_exact_strides, torch.Tag.pt2_compliant_tag)
    library.define(own_name + schema_of(callee), tags=tags)
    library.impl(own_name, run, "CompositeExplicitAutograd")
    library.impl(own_name, differentiate, "Autograd", with_keyset=True)
    torch.library.register_fake(name, lambda *arguments, **options: None, lib=library)

    _libraries[name] = library
    return getattr(getattr(torch.ops, namespace), own_name).default
