"""What to compile: a Python function, its signature, and what it asks of the compiler."""

from __future__ import annotations

import dataclasses
import inspect
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from kernelpack._core import Image, Source
from kernelpack.errors import InvalidArgumentError


@dataclasses.dataclass(frozen=True)
class Definition:
    function: Any
    signature: Any
    name: str
    link: tuple[Any, ...]
    jit_options: Mapping[str, Any]
    """Those of the function's `@cuda.jit`, if it has one."""

    @staticmethod
    def of(function: Any, signature: Any, name: str | None, link: Sequence[Any]) -> Definition:
        jit_options = function.targetoptions if is_jitted(function) else {}
        function = getattr(function, "py_func", function)
        if not hasattr(function, "__code__"):
            raise InvalidArgumentError(
                f"Numba compiles Python functions, and {function!r} is none."
            )

        is_single = isinstance(link, str | os.PathLike | Source | Image) or hasattr(link, "kind")
        inputs = (link,) if is_single else tuple(link)
        return Definition(function, signature, name or function.__name__, inputs, jit_options)


def is_jitted(value: object) -> bool:
    """Whether `@cuda.jit` made this. It imports nothing, and runs none of the value's code."""
    dispatcher = getattr(sys.modules.get("numba.cuda.dispatcher"), "CUDADispatcher", None)
    return dispatcher is not None and issubclass(type(value), dispatcher)


def running_module() -> dict[str, Any] | None:
    """The globals of the innermost module whose top-level code is running."""
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame.f_globals if frame is not None else None
