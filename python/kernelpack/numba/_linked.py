"""Gathers the code that Numba's kernels must be linked with."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kernelpack._core import Source
from kernelpack._front_end import require, warn
from kernelpack.errors import InvalidArgumentError, UnsupportedError
from kernelpack.numba._compiler import Lowered

# By the name of Numba's class.
_LINKABLE_TYPES = {
    "CUSource": "cuda",
    "PTXSource": "ptx",
    "Cubin": "cubin",
    "Fatbin": "fatbin",
    "Archive": "library",
    "Object": "object",
    "LTOIR": "ltoir",
}

_EXTERNAL = re.compile(
    rb"^\.extern\s+(?:\.func\s*(?:\([^)]*\))?|\.(?:global|const)\s.*?)\s*([\w$]+)\s*[(\[;]",
    re.MULTILINE,
)
_GIVEN_BY_THE_DRIVER = {"vprintf", "malloc", "free", "__assertfail"}

# Numba's grid group calls these two in libcudadevrt, which only a link to a cubin can take.
_GRID_GROUP = """
#include <cooperative_groups.h>

extern "C" __device__ unsigned long long cudaCGGetIntrinsicHandle(cudaCGScope scope) {
  return scope;
}

extern "C" __device__ cudaError_t cudaCGSynchronize(unsigned long long, unsigned) {
  cooperative_groups::this_grid().sync();
  return cudaSuccess;
}
"""


@dataclasses.dataclass(frozen=True)
class Linked:
    from_numba: list[Source]
    """What Numba itself would link: for declarations, `@cuda.jit`, and its own library."""
    given: list[Any]
    """The kernels' `link`."""
    is_missing_code: bool
    """Whether the kernels use any symbol that neither they nor the driver define."""

    @property
    def inputs(self) -> list[Any]:
        return [*self.from_numba, *self.given]

    @property
    def has_numba_source(self) -> bool:
        return any(source.type == "cuda" for source in self.from_numba)


def gather(kernels: Sequence[Lowered], target: str) -> Linked:
    """Call it once all are lowered: Numba adds to one source whatever each needs for float16."""
    from_numba = []
    given = []
    missing: set[str] = set()
    for kernel in kernels:
        name = kernel.definition.name
        jit_links = kernel.definition.jit_options.get("link") or ()
        own_links = [each for each in kernel.definition.link if _is_linkable(each)]
        items = [*kernel.declared_links, *jit_links, *own_links]

        externals = _externals_of(kernel)
        items += _numba_libraries(externals, items)
        from_numba += [_to_source(item, name) for item in items]
        given += [each for each in kernel.definition.link if not _is_linkable(each)]
        missing |= externals

    if target.startswith("compute_") and any(name.startswith("cudaCG") for name in missing):
        from_numba.append(Source(_GRID_GROUP, "grid_group.cu"))

    # Numba keeps them in sets, and the order is part of the cache's key.
    unique = {(source.name, source.code): source for source in from_numba}
    return Linked([unique[key] for key in sorted(unique)], given, bool(missing))


def include_folders() -> list[str]:
    """Where Numba has NVRTC look for headers, besides in the toolkit."""
    nvrtc = require("numba.cuda.cudadrv.nvrtc", "numba")
    major, _ = nvrtc._get_nvrtc_version()
    own = [_numba_folder() / "include" / str(major), _numba_folder() / "memory_management"]
    extra = nvrtc.config.CUDA_NVRTC_EXTRA_SEARCH_PATHS.split(":")
    return [str(folder) for folder in [*own, *extra] if folder]


def _numba_folder() -> Path:
    return Path(require("numba.cuda", "numba").__path__[0])


def _externals_of(kernel: Lowered) -> set[str]:
    names = {name.decode() for part in kernel.code("ptx") for name in _EXTERNAL.findall(part.code)}
    return names - _GIVEN_BY_THE_DRIVER


def _numba_libraries(externals: set[str], items: list[Any]) -> list[Any]:
    """The parts of Numba's library that no declaration names: for `reshape`, and for allocation."""
    libraries: list[Any] = []
    if any("nocopy" in name and "reshape" in name for name in externals):
        libraries.append(_numba_folder() / "reshape_funcs.cu")
    if any(name.startswith("NRT_") for name in externals) or any(
        getattr(item, "nrt", False) for item in items
    ):
        libraries.append(require("numba.cuda.memory_management.nrt", "numba").NRT_LIBRARY)
    return libraries


def _is_linkable(item: object) -> bool:
    return isinstance(item, require("numba.cuda.cudadrv.linkable_code", "numba").LinkableCode)


def _to_source(item: Any, kernel: str) -> Source:
    if isinstance(item, str | os.PathLike):
        return Source.from_file(item)

    classes = [each.__name__ for each in type(item).__mro__ if each.__name__ in _LINKABLE_TYPES]
    if not classes:
        raise InvalidArgumentError(
            f"{kernel} is to be linked with {item!r}. Numba links paths, and objects such as "
            "cuda.CUSource."
        )

    # Numba's own callback, for float16, only warns of a missing nvJitLink.
    setup = item.setup_callback
    if setup and not getattr(setup, "__module__", "").startswith("numba.cuda._internal"):
        raise UnsupportedError(
            f"{kernel} links {item.name}, whose setup_callback cannot run where a pack is loaded. "
            "Pass what it sets up as a parameter."
        )
    if item.teardown_callback:
        warn(f"A pack ignores the teardown_callback of {item.name}, which {kernel} links.")
    return Source(item.data, item.name.strip("<>"), type=_LINKABLE_TYPES[classes[0]])
