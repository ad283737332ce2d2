"""Builds Numba's CUDA kernels and device functions ahead of time, with no GPU present."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, Literal, TypeVar

from kernelpack._core import Image
from kernelpack._front_end import Built
from kernelpack.errors import InvalidArgumentError
from kernelpack.numba import _discovery
from kernelpack.numba._build import build_device_function, build_kernels
from kernelpack.numba._definition import Definition
from kernelpack.numba._importing import importing as importing

__all__ = ["compile", "kernel"]

_Function = TypeVar("_Function")


def compile(
    function: Any,
    signature: Any,
    target: str,
    *,
    device: bool = False,
    name: str | None = None,
    output: Literal["ptx", "ltoir"] | None = None,
    link: Sequence[Any] = (),
    **keywords: Any,
) -> Image:
    """Compiles a Python function for a Numba signature, such as "void(float32[:], int32)".

    A kernel is linked with the sources, files and images in `link`, and is ready for a pack. With
    `device`, the result is a function with C's ABI, as PTX or LTO-IR, for a Linker or for another
    kernel's `link`. Either is known by `name`, or else by the function's own. The keywords are
    compiler options and the settings of `kernelpack.build`.
    """
    definition = Definition.of(function, signature, name, link)
    if not device:
        if output is not None:
            raise InvalidArgumentError(
                "`output` is for device functions. A kernel is a cubin for an 'sm_*' target, and "
                "PTX for 'compute_*'."
            )
        return build_kernels([definition], target, keywords).image
    if link:
        raise InvalidArgumentError("A device function is not linked. Give `link` to its kernel.")
    return build_device_function(definition, target, output, keywords)


def kernel(
    signature: Any, *, name: str | None = None, link: Sequence[Any] = ()
) -> Callable[[_Function], _Function]:
    """Marks a function for `kernelpack build` and `build_pack`, and leaves it as it is.

    It may stand alone or with `@cuda.jit`, whose options then count, and once for each signature.
    The arguments are those of `compile`.
    """

    def mark(function: _Function) -> _Function:
        _discovery.mark(function, Definition.of(function, signature, name, link))
        return function

    return mark


def has_kernels(module: ModuleType) -> bool:
    return bool(_discovery.definitions(module))


def unbuilt_kernels(module: ModuleType) -> list[str]:
    """The names of the module's own `@cuda.jit` kernels that have no signature to build from."""
    return _discovery.without_signatures(module)


def build_module(module: ModuleType, targets: list[str], **keywords: Any) -> list[Built]:
    definitions = _discovery.definitions(module)
    if not definitions:
        raise InvalidArgumentError(f"{module.__name__} has no Numba kernel with a signature.")
    return [build_kernels(definitions, target, keywords) for target in targets]
