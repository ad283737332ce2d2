"""The names that a kernel or function takes from outside itself, and what they stand for."""

from __future__ import annotations

import ast
import contextlib
import functools
import os
import sys
from collections.abc import Iterator
from typing import Any

from kernelpack.warp import _private, _syntax
from kernelpack.warp._syntax import Path

MISSING = object()


class Scope:
    """Looks names up as Warp's compiler does: in a function's closure, then in its globals."""

    def __init__(self, function: Any) -> None:
        self._globals = getattr(function, "__globals__", {})
        self.captured: dict[str, Any] = {}
        if cells := getattr(function, "__closure__", None):
            for name, cell in zip(function.__code__.co_freevars, cells, strict=True):
                with contextlib.suppress(ValueError):  # It is not assigned yet.
                    self.captured[name] = cell.cell_contents

    def root(self, name: str) -> Any:
        return self.captured[name] if name in self.captured else self._globals.get(name, MISSING)

    def resolve(self, path: Path) -> Any:
        """The value of as much of the path as has one."""
        value = self.root(path[0])
        for name in path[1:]:
            try:
                value = getattr(value, name)
            except Exception:  # A property may raise anything.
                break
        return value

    def is_warps(self, path: Path) -> bool:
        """Whether it is a name such as `wp.dot`, which Warp's version settles."""
        return len(path) == 2 and self.root(path[0]) is sys.modules["warp"]

    def is_static(self, node: ast.AST) -> bool:
        path = _syntax.path_of(node.func) if isinstance(node, ast.Call) else None
        if path is None:
            return False
        if self.is_warps(path):
            return path[1] == "static"
        return len(path) == 1 and self.root(path[0]) is sys.modules["warp"].static


def mentions(function: ast.FunctionDef, scope: Scope) -> dict[Path, bool]:
    """Each outside name in the body, and whether some `wp.static` there has it."""
    own = {parameter.arg for parameter in _syntax.parameters_of(function)}
    found: dict[Path, bool] = {}
    pending: list[tuple[ast.AST, bool]] = [(statement, False) for statement in function.body]

    while pending:
        node, is_static = pending.pop()
        if isinstance(node, ast.Name):
            if isinstance(getattr(node, "ctx", None), ast.Store):
                own.add(node.id)
            elif not _private.is_static_function(node):
                found[node.id,] = is_static or found.get((node.id,), False)
        elif isinstance(node, ast.Attribute) and (path := _syntax.path_of(node)):
            found[path] = is_static or found.get(path, False)
        elif not isinstance(node, ast.Constant):
            is_static = is_static or (isinstance(node, ast.Call) and scope.is_static(node))
            pending += [(child, is_static) for child in ast.iter_child_nodes(node)]

    outside = (path for path in found if path[0] not in own and not scope.is_warps(path))
    return {path: found[path] for path in outside}


def walk_outside_statics(node: ast.AST, scope: Scope) -> Iterator[ast.AST]:
    """In the order of the text. A `wp.static` is given, but not what is in it."""
    yield node
    if not scope.is_static(node):
        for child in ast.iter_child_nodes(node):
            yield from walk_outside_statics(child, scope)


def is_in_warp(function: Any) -> bool:
    """Whether it is in Warp's own library, whose source is always there."""
    return _is_warps_file(getattr(getattr(function, "__code__", None), "co_filename", ""))


@functools.cache
def _is_warps_file(file: str) -> bool:
    home = os.path.join(sys.modules["warp"].__path__[0], "")
    return file.startswith(home) and not file.startswith((f"{home}examples", f"{home}tests"))


def lasting_name(module: str | None) -> str:
    """A Python module's name, which for a script is the one that it is imported under."""
    first, dot, rest = (module or "").partition(".")
    if first not in ("__main__", "__mp_main__"):
        return module or ""
    script = sys.modules.get(first)
    file = os.path.basename(getattr(script, "__file__", None) or "__main__")
    name = getattr(getattr(script, "__spec__", None), "name", None) or os.path.splitext(file)[0]
    return f"{name}{dot}{rest}"


def name_of(kernel: _private.Kernel) -> str:
    """Without that of its factory."""
    return _syntax.without_hash(_private.key_of(kernel).rpartition("__locals__")[2])


def family_of(module: _private.Module) -> str:
    """The name under which a Warp module's kernels are packed.

    Warp gives some kernels a module each, with a hash in its name. Those go with their file's.
    """
    name: str = module.name
    if _syntax.without_hash(name) == name:
        return lasting_name(name)
    if "." in name:
        return lasting_name(name.rpartition(".")[0].removesuffix(".dyn"))
    functions = map(_private.python_function_of, _private.kernels_of(module))
    return lasting_name(next((each.__module__ for each in functions), None)) or name
