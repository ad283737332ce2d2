"""Imports a package and all that is below it, for `kernelpack build -m`."""

from __future__ import annotations

import importlib
import os
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from kernelpack._front_end import warn
from kernelpack.errors import InvalidArgumentError, NotFoundError


def import_package(name: str) -> list[ModuleType]:
    """Its modules, parents first. The name may also be that of a single module."""
    if not all(part.isidentifier() for part in name.split(".")):
        raise InvalidArgumentError(f"'{name}' is no package's name, such as 'physics.solvers'.")
    try:
        top = importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name and f"{name}.".startswith(f"{error.name}."):
            raise NotFoundError(
                f"There is no package {error.name} in this folder, on PYTHONPATH or installed."
            ) from error
        raise
    return [top, *_import_below(top, set())]


def _import_below(package: ModuleType, visited: set[Path]) -> Iterator[ModuleType]:
    for child in _children(package, visited):
        name = f"{package.__name__}.{child}"
        try:
            module = importlib.import_module(name)
        except ModuleNotFoundError as error:
            missing = (error.name or name).partition(".")[0]
            if missing in (name.partition(".")[0], "warp", "numba"):
                raise
            warn(f"{name} is left out: it imports {missing}, which is not installed.")
            continue
        yield module
        yield from _import_below(module, visited)


def _children(package: ModuleType, visited: set[Path]) -> list[str]:
    """Unlike pkgutil, this finds the folders that have no __init__.py."""
    names = set()
    for folder in map(Path, vars(package).get("__path__", ())):
        if folder.resolve() in visited or not folder.is_dir():  # A link may lead back up.
            continue
        visited.add(folder.resolve())
        for entry in folder.iterdir():
            if entry.suffix == ".py":
                names.add(entry.stem)
            elif entry.is_dir() and _holds_python(entry):
                names.add(entry.name)
    # Importing __main__ would run the program.
    return sorted(name for name in names - {"__init__", "__main__"} if name.isidentifier())


def _holds_python(folder: Path) -> bool:
    return any(name.endswith(".py") for _, _, names in os.walk(folder) for name in names)
