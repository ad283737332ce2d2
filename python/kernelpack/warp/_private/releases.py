"""Which releases of Warp fit."""

from __future__ import annotations

import inspect
import operator
import re
from typing import Any, NoReturn

from kernelpack._front_end import require
from kernelpack.errors import UnsupportedError
from kernelpack.warp._private.access import inside

_OLDEST_VERSION = (1, 13)
_RELEASES = "Warp 1.13 to 1.20 are known to work: pip install 'warp-lang>=1.13,<1.21'"

# Each field's name, offset and size. The bounds are those of a launch in three dimensions.
_ARRAY_LAYOUT = (
    ("data", 0, 8),
    ("grad", 8, 8),
    ("shape", 16, 16),
    ("strides", 32, 16),
    ("ndim", 48, 2),
    ("flags", 50, 2),
)
_BOUNDS_LAYOUTS = {
    (("shape", 0, 16), ("ndim", 16, 4), ("size", 24, 8)): "1.13",
    (("shape", 0, 12), ("size", 16, 8), ("coord_mult", 24, 8)): "1.14",
}

# What is wrapped or called to run a pack's kernels, with the parameters that each must begin with.
_NEEDED_TO_INTERCEPT = {
    "context.Module.load": ("self", "device", "block_dim"),
    "context.Module.get_module_hash": ("self",),
    "context.Module.mark_modified": ("self",),
    "context.Module._find_references": ("self", "adj"),
    "context.Module._get_live_kernels": ("self",),
    "context.ModuleExec.get_kernel_hooks": ("self", "kernel"),
    "context.KernelHooks": ("forward", "backward", "forward_smem_bytes", "backward_smem_bytes"),
    "context.Graph._retain_module_exec": ("self", "module_exec"),
    "context.func_grad": ("forward_fn",),
    "context.overload": ("kernel",),
    "codegen.Adjoint": ("func", "overload_annotations", "is_user_function"),
    "codegen.Adjoint.get_references": (),
    "build.load_cuda": ("input_path", "device"),
}


def version() -> str:
    return str(require("warp", "warp").config.version)


def detect_abi() -> str:
    """The ABI's name, which is the first supported release with it. Refuses one that is unknown."""
    if tuple(map(int, re.findall(r"\d+", version())[:2])) < _OLDEST_VERSION:
        raise UnsupportedError(f"Warp {version()} is too old: its ABI is unknown. {_RELEASES}")
    try:
        types = inside("types")
        array = _layout(types.array_t)
        bounds = _layout(type(types.launch_bounds_t((1, 1, 1))))
    except (ImportError, AttributeError, TypeError) as error:
        raise UnsupportedError(
            f"Warp {version()} has an unknown ABI ({error}). {_RELEASES}"
        ) from error
    if array != _ARRAY_LAYOUT or bounds not in _BOUNDS_LAYOUTS:
        raise UnsupportedError(
            f"Warp {version()} has an unknown ABI: its arrays are {array} and its launch bounds "
            f"{bounds}. {_RELEASES}"
        )
    return _BOUNDS_LAYOUTS[bounds]


def _layout(structure: Any) -> tuple[tuple[str, int, int], ...]:
    fields = ((name, getattr(structure, name)) for name, *_ in structure._fields_)
    return tuple((name, field.offset, field.size) for name, field in fields)


def require_interceptable() -> None:
    detect_abi()
    for name, expected in _NEEDED_TO_INTERCEPT.items():
        home, _, path = name.partition(".")
        try:
            found = tuple(inspect.signature(operator.attrgetter(path)(inside(home))).parameters)
        except (ImportError, AttributeError, TypeError):
            _refuse_release(f"it has no {name}")
        if found[: len(expected)] != expected:
            _refuse_release(f"its {name} takes {', '.join(found)}")


def _refuse_release(reason: str) -> NoReturn:
    raise UnsupportedError(f"Warp {version()} cannot run a pack's kernels: {reason}. {_RELEASES}")
