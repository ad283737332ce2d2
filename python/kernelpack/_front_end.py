"""What the Warp and Numba front ends share."""

from __future__ import annotations

import dataclasses
import importlib
import sys
import warnings
from types import ModuleType
from typing import Any

from kernelpack._core import Image
from kernelpack.errors import KernelpackWarning, NotFoundError

# The keywords that say how to go about a build. All others are compiler options.
_SETTINGS = ("cache", "cache_dir", "cache_size", "jobs", "timeout", "progress")


@dataclasses.dataclass
class Built:
    """A module's image for one target."""

    image: Image
    cached: bool = False
    log: str = ""


def split_settings(keywords: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Parts keywords into build settings and compiler options."""
    settings = {name: value for name, value in keywords.items() if name in _SETTINGS}
    return settings, {name: value for name, value in keywords.items() if name not in _SETTINGS}


def require(module: str, extra: str) -> ModuleType:
    """Imports a framework, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise NotFoundError(
            f"Building these kernels needs {module}, which {sys.executable} cannot import "
            f"({error}). Install it with: pip install 'kernelpack[{extra}]'"
        ) from error


def warn(message: str) -> None:
    warnings.warn(message, KernelpackWarning, stacklevel=2)
