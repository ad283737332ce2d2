"""Compile GPU kernels once, ship one file, run with no compiler and no source.

    import kernelpack as kp

    kp.build_pack(["saxpy.cu"], "app.kpk", targets="sm_90,cpu")   # once
    kp.Pack("app.kpk").kernel("saxpy")[blocks, 256](n, 2.0, x, y)  # anywhere

`kernelpack.warp` and `kernelpack.numba` build kernels that are written in Python.
`kernelpack.torch` and `kernelpack.jax` make operators of kernels.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kernelpack import _arrays
from kernelpack._core import (
    BlockSuggestion as BlockSuggestion,
    BuiltImage as BuiltImage,
    CacheStats as CacheStats,
    Component as Component,
    Device as Device,
    Event as Event,
    Image as Image,
    Kernel as Kernel,
    KernelInfo as KernelInfo,
    Linker as Linker,
    Memory as Memory,
    Module as Module,
    ModuleDefinition as ModuleDefinition,
    Occupancy as Occupancy,
    OptionInfo as OptionInfo,
    Pack as Pack,
    PackWriter as PackWriter,
    Parameter as Parameter,
    Program as Program,
    PublicKey as PublicKey,
    Recorder as Recorder,
    RecordReport as RecordReport,
    Request as Request,
    Resources as Resources,
    RetargetReport as RetargetReport,
    RunReport as RunReport,
    Source as Source,
    Stream as Stream,
    Surface as Surface,
    TensorMap as TensorMap,
    Texture as Texture,
    TunedKernel as TunedKernel,
    Tuning as Tuning,
    Variable as Variable,
    VariableInfo as VariableInfo,
    Variant as Variant,
    VariantChoice as VariantChoice,
    build as build,
    cache_stats as cache_stats,
    clear_cache as clear_cache,
    declare_kernels as declare_kernels,
    describe_options as describe_options,
    generate_keys as generate_keys,
    make_fatbin as make_fatbin,
    merge_packs as merge_packs,
    prune_cache as prune_cache,
    record_command as record_command,
    replay as replay,
    replay_misses as replay_misses,
    retarget_pack as retarget_pack,
    run_command as run_command,
    seed_store as seed_store,
    sign_pack as sign_pack,
    strip_pack as strip_pack,
    survey_toolchain as survey_toolchain,
    tune as tune,
    version as _version,
)
from kernelpack.errors import (
    CompileError as CompileError,
    CorruptError as CorruptError,
    DeviceError as DeviceError,
    Error as Error,
    FileError as FileError,
    InvalidArgumentError as InvalidArgumentError,
    KernelpackWarning as KernelpackWarning,
    LimitError as LimitError,
    LinkError as LinkError,
    NotFoundError as NotFoundError,
    OutOfMemoryError as OutOfMemoryError,
    UnsupportedError as UnsupportedError,
    UntrustedError as UntrustedError,
)

if TYPE_CHECKING:
    from kernelpack import (
        jax as jax,
        numba as numba,
        random as random,
        torch as torch,
        warp as warp,
    )
    from kernelpack._arrays.array import *  # noqa: F403
    from kernelpack._arrays.constants import *  # noqa: F403
    from kernelpack._arrays.constants import __array_api_version__ as __array_api_version__
    from kernelpack._arrays.creation import *  # noqa: F403
    from kernelpack._arrays.custom import *  # noqa: F403
    from kernelpack._arrays.dtypes import *  # noqa: F403
    from kernelpack._arrays.elementwise import *  # noqa: F403
    from kernelpack._arrays.inspection import *  # noqa: F403
    from kernelpack._arrays.inspection import __array_namespace_info__ as __array_namespace_info__
    from kernelpack._arrays.manipulation import *  # noqa: F403
    from kernelpack._arrays.patterns import *  # noqa: F403
    from kernelpack._arrays.products import *  # noqa: F403
    from kernelpack._arrays.reductions import *  # noqa: F403
    from kernelpack._arrays.selection import *  # noqa: F403
    from kernelpack._arrays.statistics import *  # noqa: F403
    from kernelpack._arrays.views import *  # noqa: F403
    from kernelpack._packs import BuildSummary as BuildSummary, build_pack as build_pack

__version__ = _version()

# What is imported on first use, so that running a pack starts quickly: a module, and the names
# that it lends to the package. A module that lends none is itself the attribute.
_LAZY: dict[str, tuple[str, ...]] = {
    "_packs": ("BuildSummary", "build_pack"),
    **_arrays.LAZY,
    "jax": (),
    "numba": (),
    "random": (),
    "torch": (),
    "warp": (),
}


def __getattr__(name: str) -> Any:
    for module, names in _LAZY.items():
        if name in (names or (module,)):
            imported = import_module(f"{__name__}.{module}")
            globals()[name] = getattr(imported, name) if names else imported
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    lazy = (name for module, names in _LAZY.items() for name in names or (module,))
    return sorted({*globals(), *lazy})


def blocks(threads: int, block: int) -> int:
    """How many blocks of `block` threads cover `threads`."""
    return -(-threads // block)
