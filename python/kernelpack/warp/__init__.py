"""Builds NVIDIA Warp's kernels ahead of time, so that they launch where Warp is not installed."""

from __future__ import annotations

from collections.abc import Sequence
from types import ModuleType
from typing import Any, Literal

from kernelpack import _core
from kernelpack._core import Image
from kernelpack.warp._build import build_module as build_module
from kernelpack.warp._generate import has_kernels as has_kernels

__all__ = ["compile"]


def compile(
    module: ModuleType | str | Any,
    targets: str | Sequence[str],
    *,
    block_dim: int | None = None,
    cpu_compiler: Literal["kernelpack", "warp"] | None = None,
    **keywords: Any,
) -> list[Image]:
    """Gives one image for each target, for `PackWriter.add` or `Module.from_images`. Needs no GPU.

    `module` is a Python module, its name, or what `warp.get_module` gives. Its Warp options, such
    as `fast_math` and `enable_backward`, are honoured, and `block_dim` overrides the one there.
    CPU code is kernelpack's, on all cores, unless that compiler is missing or refuses the module;
    it is then Warp's own, with a warning. `cpu_compiler` insists on one of them. The keywords are
    compiler options and the settings of `kernelpack.build`.
    """
    built = build_module(
        module,
        _core.parse_targets(targets),
        block_dim=block_dim,
        cpu_compiler=cpu_compiler,
        **keywords,
    )
    return [each.image for each in built]
