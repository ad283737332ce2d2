"""Finds the Warp kernels that a Python module has defined, and those that it has yet to."""

from __future__ import annotations

import ast
import linecache
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from kernelpack.warp import _private

# The last names of the decorators that make a kernel, or the code that one is made from.
_DECORATORS = ("kernel", "dynamic_kernel", "integrand")


def has_kernels(module: ModuleType) -> bool:
    """Whether a module defines Warp kernels. It does not import Warp to find out."""
    return "warp" in sys.modules and bool(kernels_of(module))


def kernels_of(module: Any) -> list[Any]:
    """Those of one of Warp's modules, or those of a Python module wherever Warp has put them."""
    if isinstance(module, ModuleType):
        held = (value for value in vars(module).values() if _is_kernel(value))
        known = (each for home in _private.all_modules() for each in _private.kernels_of(home))
        # Warp also has those of an earlier import of the same file.
        found = [
            kernel
            for kernel in [*held, *known]
            if getattr(_private.python_function_of(kernel), "__globals__", None) is vars(module)
        ]
    else:
        found = _private.kernels_of(module)
    return sorted(dict.fromkeys(map(_private.generic_of, found)), key=_private.key_of)


def _is_kernel(value: Any) -> bool:
    # Not isinstance, which would wake a lazy proxy.
    return issubclass(type(value), sys.modules["warp"].Kernel)


def variables_of(module: Any) -> dict[Any, str]:
    """The first global name of each kernel that has one."""
    names = reversed(vars(module).items()) if isinstance(module, ModuleType) else ()
    return {value: name for name, value in names if _is_kernel(value)}


def unmade_kernels(module: ModuleType) -> list[str]:
    """The names of what only becomes a kernel as the program runs: in a factory, or by warp.fem."""
    if "warp" not in sys.modules:
        return []
    text = "".join(linecache.getlines(getattr(module, "__file__", None) or "", vars(module)))
    functions = map(_private.python_function_of, kernels_of(module))
    made = {function.__code__.co_firstlineno for function in functions}
    found = _decorated(ast.parse(text), module) if "kernel" in text or "integrand" in text else ()
    return [name for name, line in found if line not in made]


def _decorated(node: ast.AST, module: ModuleType, scope: str = "") -> Iterator[tuple[str, int]]:
    """Each with its first line."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.ClassDef):
            if not isinstance(child, ast.expr):
                yield from _decorated(child, module, scope)
            continue
        if any(_makes_kernel(decorator, module) for decorator in child.decorator_list):
            yield f"{scope}{child.name}", child.decorator_list[0].lineno
        yield from _decorated(child, module, f"{scope}{child.name}.")


def _makes_kernel(decorator: ast.expr, module: ModuleType) -> bool:
    first, *rest = ast.unparse(getattr(decorator, "func", decorator)).split(".")
    root = vars(module).get(first, sys.modules["warp"] if first in ("wp", "warp") else None)
    home = getattr(root, "__module__", None) or getattr(root, "__name__", "")
    name = rest[-1] if rest else getattr(root, "__name__", "")
    return str(home).partition(".")[0] == "warp" and name in _DECORATORS
