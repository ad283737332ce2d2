"""Has Warp generate a module's source, and notes what each of its kernels takes."""

from __future__ import annotations

import dataclasses
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from kernelpack import _description as description
from kernelpack._front_end import require, warn
from kernelpack.errors import CompileError, InvalidArgumentError, UnsupportedError
from kernelpack.warp import _abi
from kernelpack.warp._usage import Usage, find_usage, is_only_added_to, is_only_read

_LARGEST_BLOCK = 1024
_SUMMED_SCALARS = ("int32", "uint32", "int64", "uint64", "float32", "float64")


@dataclasses.dataclass(frozen=True)
class GeneratedKernel:
    """One kernel, or one overload of a generic kernel."""

    name: str
    stem: str
    """What its symbols begin with."""
    parameters: description.Type
    dimensions: int
    grid_stride: bool
    shared_bytes: dict[str, int]
    """For "forward", and for "backward" if it has that direction."""
    usage: Usage
    sums: list[str]
    """The arrays that it does nothing with but add to atomically."""


@dataclasses.dataclass(frozen=True)
class Generated:
    source: str
    kernels: list[GeneratedKernel]
    options: dict[str, Any]
    ltoirs: list[bytes]
    fatbins: list[bytes]


class WarpModule:
    """The kernels that go into one module of a pack."""

    def __init__(self, module: ModuleType | str | Any, block_dim: int | None) -> None:
        self.abi = _abi.detect_abi()
        self._warp = require("warp", "warp")
        self.version: str = self._warp.config.version
        self.headers = Path(self._warp.__path__[0], "native")
        if isinstance(module, str):
            module = sys.modules.get(module) or self._warp.get_module(module)
        self.name: str = module.__name__ if isinstance(module, ModuleType) else module.name
        self._kernels = _kernels_of(module)

        for kernel in self._kernels:
            if kernel.is_generic and not kernel.overloads:
                warn(f"The generic kernel {kernel.key} is left out. Give it a warp.overload().")
        if not any(kernel.overloads or not kernel.is_generic for kernel in self._kernels):
            raise InvalidArgumentError(f"{self.name} has no Warp kernels to build.")

        self._module = self._kernels[0].module
        for kernel in self._kernels:
            if kernel.module.options != self._module.options:
                raise UnsupportedError(
                    f"{kernel.key} and {self._kernels[0].key} have different module options, so "
                    f"they cannot share the module {self.name}. Move one to a file of its own."
                )
        self.options: dict[str, Any] = self._module.resolve_options(self._warp.config)
        if block_dim is not None:
            self.options["block_dim"] = block_dim
        if not 1 <= self.options["block_dim"] <= _LARGEST_BLOCK:
            raise InvalidArgumentError(
                f"block_dim is {self.options['block_dim']}, and must be 1 to {_LARGEST_BLOCK}."
            )

    def generate(self, language: str, mathdx_arch: int | None = None) -> Generated:
        """Generates "cuda" or "cpu" source. Only with an architecture does it use MathDx."""
        options = self.options | {"output_arch": mathdx_arch, "strip_hash": False}
        if language == "cpu":
            options["block_dim"] = 1
        context = _abi.internal("context")
        _initialise_quietly(self._warp)
        try:
            # A first pass settles wp.static() expressions, on which the symbols' hashes depend.
            self._module.get_module_hash()
            builder = context.ModuleBuilder(
                self._module, options, context.ModuleHasher(self._kernels, options)
            )
            source = builder.codegen(language)
        except Exception as error:
            raise CompileError(f"Warp cannot compile {self.name}: {error}") from error
        shared_bytes = builder.build_meta()
        kernels = [_note_kernel(kernel, builder, shared_bytes) for kernel in builder.kernels]
        ltoirs = [builder.ltoirs[key] for key in sorted(builder.ltoirs)]
        return Generated(source, kernels, options, ltoirs, list(builder.fatbins.values()))


def has_kernels(module: ModuleType) -> bool:
    """Whether a module defines Warp kernels. It does not import Warp to find out."""
    return "warp" in sys.modules and bool(_kernels_of(module))


def _kernels_of(module: Any) -> list[Any]:
    warp = sys.modules["warp"]
    if isinstance(module, ModuleType):
        # Warp's registry lacks kernels with module="unique", and has those of an earlier import.
        found = [
            kernel
            for kernel in [
                *vars(module).values(),
                *warp.get_module(module.__name__).kernels.values(),
            ]
            if isinstance(kernel, warp.Kernel) and kernel.func.__globals__ is vars(module)
        ]
    else:
        found = list(module.kernels.values())
    kernels = {id(each): each for each in (kernel.generic_parent or kernel for kernel in found)}
    return sorted(kernels.values(), key=lambda kernel: kernel.key)


def _initialise_quietly(warp: Any) -> None:
    """Without the banner, which would go to standard output."""
    name, quiet = (
        ("log_level", warp.LOG_WARNING) if hasattr(warp, "LOG_WARNING") else ("quiet", True)
    )
    before = getattr(warp.config, name)
    setattr(warp.config, name, quiet)
    try:
        warp.init()
    finally:
        setattr(warp.config, name, before)


def _note_kernel(kernel: Any, builder: Any, shared_bytes: dict[str, int]) -> GeneratedKernel:
    options = builder.options | kernel.options
    if options.get("entry_point_abi", "warp") != "warp":
        raise UnsupportedError(
            f"{kernel.key} has the entry_point_abi '{options['entry_point_abi']}', which only its "
            "own runtime can launch. Move it to another file."
        )
    parameters = []
    for argument in kernel.adj.args:
        is_array = _abi.is_plain_array(argument.type)
        only_read = is_array and is_only_read(kernel, argument.label, argument.type.ndim)
        parameters.append(
            (argument.label, _abi.describe_type(argument.type, writable=not only_read))
        )

    # The adjoint of an indirect array is of another type, which a description cannot say.
    indirect = any(_abi.is_indirect_array(argument.type) for argument in kernel.adj.args)
    directions = (
        ["forward", "backward"] if options["enable_backward"] and not indirect else ["forward"]
    )
    stem = kernel.get_mangled_name()
    return GeneratedKernel(
        name=kernel.key.rpartition("__locals__")[2],
        stem=stem,
        parameters=description.record("parameters", parameters),
        dimensions=getattr(kernel.adj, "kernel_dim", None) or _tid_dimensions(kernel),
        grid_stride=getattr(kernel, "grid_stride", True),
        shared_bytes={
            way: shared_bytes[f"{stem}_cuda_kernel_{way}_smem_bytes"] for way in directions
        },
        usage=find_usage(kernel, builder.functions),
        sums=[
            name
            for name, described in parameters
            if described.get("element", {}).get("scalar") in _SUMMED_SCALARS
            and is_only_added_to(kernel, name, described["dimensions"])
        ],
    )


def _tid_dimensions(kernel: Any) -> int:
    """Before 1.14, Warp does not note this itself."""
    code = "".join(kernel.adj.blocks[0].body_forward)
    return max((count for count in (2, 3, 4) if f"builtin_tid{count}d(" in code), default=1)
