"""Finds the kernels of a module: those that are marked, and those that `@cuda.jit` made."""

from __future__ import annotations

import collections
import dataclasses
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from kernelpack.numba._definition import Definition, is_jitted, running_module

# Attributes of a function or a dispatcher. A decorator above may copy them to its own result.
_MARKS = "_kernelpack_marks"
_DECLARATION = "_kernelpack_declaration"


class _Mark(NamedTuple):
    definition: Definition
    origin: dict[str, Any] | None
    """The module that had it made, which is not the function's own if a factory lies elsewhere."""


class _Declaration(NamedTuple):
    signatures: Sequence[Any]
    origin: dict[str, Any] | None


def mark(function: Any, definition: Definition) -> None:
    marks = (*getattr(function, _MARKS, ()), _Mark(definition, running_module()))
    setattr(function, _MARKS, marks)


def declare(dispatcher: Any, signatures: Sequence[Any]) -> None:
    """Notes the signatures that a `@cuda.jit` was given, and kept from compiling."""
    setattr(dispatcher, _DECLARATION, _Declaration(signatures, running_module()))


def definitions(module: ModuleType) -> list[Definition]:
    marked: dict[int, Definition] = {}
    declared = []
    for name, value in _functions(module):
        for each in _attributes(value).get(_MARKS, ()):
            if each.origin is not vars(module) and not _is_in(module, each.definition.function):
                continue
            marked.setdefault(id(each), each.definition)
            if is_jitted(value):  # The mark may stand below the decorator.
                options = value.targetoptions
                marked[id(each)] = dataclasses.replace(each.definition, jit_options=options)

        if _is_own_unmarked_kernel(module, value):
            declared += [Definition.of(value, each, name, ()) for each in _signatures(value)]
    return [*marked.values(), *declared]


def without_signatures(module: ModuleType) -> list[str]:
    return [
        name
        for name, value in _functions(module)
        if _is_own_unmarked_kernel(module, value) and not _signatures(value)
    ]


def _signatures(dispatcher: Any) -> Sequence[Any]:
    if declaration := vars(dispatcher).get(_DECLARATION):
        return list(declaration.signatures)

    # With a GPU it may have compiled on import. One that still can has only met some arguments.
    return [] if dispatcher._can_compile else list(dispatcher.signatures)


def _is_in(module: ModuleType, function: Any) -> bool:
    return function.__globals__ is vars(module)


def _is_own_unmarked_kernel(module: ModuleType, value: Any) -> bool:
    if not is_jitted(value) or value.targetoptions.get("device") or _MARKS in vars(value):
        return False
    if _is_in(module, value.py_func):
        return True
    if declaration := vars(value).get(_DECLARATION):
        return declaration.origin is vars(module)

    # It was either imported, or made here from another module's function.
    home = sys.modules.get(value.py_func.__globals__.get("__name__"))
    return home is None or all(other is not value for _, other in _functions(home))


def _functions(module: ModuleType) -> Iterator[tuple[str, Any]]:
    """Each function that the module holds, once, also within its containers and its own classes.

    It is named for the shortest way to it: `step`, `Solver_step` or `steps_3`.
    """
    # A function's own name is better than an alias.
    variables = sorted(
        vars(module).items(), key=lambda item: _own_name(item[1]) not in (item[0], None)
    )
    queue = collections.deque(item for item in variables if item[0] != "__builtins__")
    seen = set()
    while queue:
        path, value = queue.popleft()
        if id(value) in seen:
            continue
        seen.add(id(value))

        if _own_name(value) is not None or _MARKS in _attributes(value):
            yield re.sub(r"\W+", "_", path), value
            continue
        queue.extend(
            (f"{path}_{key}" if key != "" else path, part)
            for key, part in _parts(module, value)
            if type(part) not in (int, float, str, bytes)
        )


def _own_name(value: Any) -> str | None:
    return value.__name__ if type(value) is FunctionType or is_jitted(value) else None


def _parts(module: ModuleType, value: Any) -> Iterable[tuple[Any, Any]]:
    kind = type(value)
    if issubclass(kind, dict):
        return dict.items(value)
    if issubclass(kind, list | tuple):
        return enumerate(value)
    if kind is staticmethod:
        return [("", value.__func__)]

    own_class = value if issubclass(kind, type) else kind
    return _attributes(value).items() if own_class.__module__ == module.__name__ else ()


def _attributes(value: Any) -> Any:
    """Its `__dict__`, read so that a proxy or a lazy module is not woken."""
    try:
        return object.__getattribute__(value, "__dict__")
    except (AttributeError, TypeError):
        return {}
