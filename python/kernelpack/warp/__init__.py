"""Builds NVIDIA Warp's kernels ahead of time, and lets Warp launch them from a pack."""

from __future__ import annotations

import os
from collections.abc import Sequence
from types import ModuleType
from typing import Any, Literal

from kernelpack import _core
from kernelpack._core import Image, Pack, PublicKey
from kernelpack.errors import InvalidArgumentError

__all__ = ["compile", "use"]

# The rest of this package is imported as it is needed, so that an application starts quickly.


def use(pack: str | os.PathLike[str] | Pack, *, key: PublicKey | None = None) -> None:
    """Makes `wp.launch`, and all that is built on it, take its kernels from a pack.

    Call it before importing the kernels. It adds to the packs that are in use, and Warp's modules
    that are in none of them stay Warp's. With `key`, the pack's file must be signed with it. While
    `kernelpack record` is writing this same pack, it does nothing.
    """
    from kernelpack.warp import _session
    from kernelpack.warp._serving import server

    if not isinstance(pack, Pack):
        if _session.is_being_recorded(pack):
            return
        pack = Pack(os.fspath(pack), key=key)
    elif key is not None:
        raise InvalidArgumentError("An open Pack takes no key here. Give the key to Pack().")

    if not server.add(pack):
        raise InvalidArgumentError(
            f"{pack.name} has no modules that wp.launch can use. Build or record it with this "
            "release. An older recording works with kernelpack.replay or `kernelpack run`."
        )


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
    names = _core.parse_targets(targets)
    built = build_module(module, names, block_dim=block_dim, cpu_compiler=cpu_compiler, **keywords)
    return [each.image for each in built]


def build_module(
    module: Any,
    targets: list[str],
    *,
    block_dim: int | None = None,
    cpu_compiler: str | None = None,
    **keywords: Any,
) -> list[Any]:
    """As `compile`, with each image's log and whether it was cached."""
    from kernelpack.warp import _build

    return _build.build_module(module, _build.Job(targets, block_dim, cpu_compiler, keywords))


def has_kernels(module: ModuleType) -> bool:
    """Whether a module defines Warp kernels. It does not import Warp to find out."""
    from kernelpack.warp import _discovery

    return _discovery.has_kernels(module)
