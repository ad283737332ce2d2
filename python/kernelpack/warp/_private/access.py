"""The way to Warp's modules, and to replacing their functions."""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

# Warp's own objects: a kernel or one overload of it, a function, a module, a device.
Kernel: TypeAlias = Any
Function: TypeAlias = Any
Module: TypeAlias = Any
Device: TypeAlias = Any


@functools.cache
def inside(name: str) -> Any:
    return importlib.import_module(f"warp._src.{name}")


def public_warp() -> Any:
    return sys.modules["warp"]


def wrap(owner: Any, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replaces a function, also where `warp` exports it. The new one takes the old one first."""

    def replace(wrapper: Callable[..., Any]) -> None:
        original = getattr(owner, name)

        @functools.wraps(original)
        def replacement(*arguments: Any, **keywords: Any) -> Any:
            return wrapper(original, *arguments, **keywords)

        setattr(owner, name, replacement)
        if vars(public_warp()).get(name) is original:
            setattr(public_warp(), name, replacement)

    return replace
