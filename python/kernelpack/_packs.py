"""Building a pack from CUDA C++ and Python sources."""

from __future__ import annotations

import dataclasses
import functools
import gc
import importlib.util
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from kernelpack import _core, numba, warp
from kernelpack._core import ModuleDefinition, Variant
from kernelpack._front_end import Built, split_settings, warn
from kernelpack._packages import import_package
from kernelpack._targets import cpus_among, gpus_among, host_cpu
from kernelpack.errors import InvalidArgumentError, NotFoundError
from kernelpack.warp._build import Job, build_parts
from kernelpack.warp._discovery import unmade_kernels
from kernelpack.warp._naming import next_part

PackSource = str | os.PathLike[str] | ModuleType | ModuleDefinition

_USUAL_GPU_TARGETS = ["sm_80", "sm_90", "compute_80"]
_WARP_KEYWORDS = ("block_dim", "cpu_compiler")


@dataclasses.dataclass
class BuildSummary:
    """What `build_pack` did."""

    compiled: int = 0
    """Images that a compiler made just now."""
    cached: int = 0
    log: str = ""
    """The compilers' messages."""
    headers: list[Path] = dataclasses.field(default_factory=list)
    """The files that CUDA C++ sources included."""


def build_pack(
    sources: PackSource | Iterable[PackSource],
    file: str | os.PathLike[str],
    targets: str | Sequence[str] | None = None,
    *,
    listings: bool = True,
    packages: str | Sequence[str] = (),
    variants: Mapping[str, Sequence[Variant]] | None = None,
    **keywords: Any,
) -> BuildSummary:
    """Builds a module from each source for every target, and writes the pack atomically.

    A source is a file as `kernelpack build` takes it, a Python module with Warp or Numba kernels,
    or a ModuleDefinition. `packages` names Python packages, whose every kernel is built too. The
    targets are by default sm_80, sm_90, compute_80 and, but for Numba, this machine's CPU.
    `listings` stores each cubin's PTX. `variants` has a list, with the default first, for each CUDA
    C++ kernel that is to be tuned. The keywords are compiler options, the settings of `build`, and
    `block_dim` and `cpu_compiler` of `kernelpack.warp.compile`.
    """
    keywords = {name: value for name, value in keywords.items() if value is not None}
    target_names = _core.parse_targets(
        [*_USUAL_GPU_TARGETS, host_cpu()] if targets is None else targets
    )
    listed = _as_list(sources)
    python_sources = [source for source in listed if _is_python(source)]
    others = [source for source in listed if not _is_python(source)]
    for_warp = {name: keywords.pop(name) for name in _WARP_KEYWORDS if name in keywords}
    if for_warp and not python_sources and not packages:
        raise InvalidArgumentError(f"'{next(iter(for_warp))}' is only for Warp's kernels.")

    numba_targets = _USUAL_GPU_TARGETS if targets is None else target_names
    python = _PythonBuild(target_names, numba_targets, for_warp, keywords)
    builders = [functools.partial(python.build_file, source) for source in python_sources]
    if packages:
        builders.append(functools.partial(python.build_packages, _as_list(packages)))

    settings, options = split_settings(keywords)
    definitions = _definitions_of(others, options) if others else []
    counts = _core.build_definitions(
        definitions, builders, file, target_names, listings, variants, **settings
    )
    summary = BuildSummary(*counts)
    for built in python.extras:  # They count as part of their module's image for the CPU.
        summary.cached -= built.cached
        summary.compiled -= not built.cached
    return summary


@dataclasses.dataclass
class _PythonBuild:
    """Its methods give pairs of a module's name and an image."""

    warp_targets: list[str]
    numba_targets: list[str]
    for_warp: dict[str, Any]
    keywords: dict[str, Any]
    extras: list[Built] = dataclasses.field(default_factory=list)

    def build_file(self, source: Any) -> list[tuple[str, Built]]:
        module = source if isinstance(source, ModuleType) else import_file(Path(source))
        gc.collect()  # Warp still knows a kernel that was defined over, until it is collected.
        _report_unbuilt(module)
        if _language_of(module) == "warp":
            return self._build_warp(module, set(), in_package=False)
        return self._build_numba(module, set())

    def build_packages(self, names: list[str]) -> list[tuple[str, Built]]:
        # One module's factory may be called by another, so all are imported before any is built.
        with numba.importing():
            modules = dict.fromkeys(module for name in names for module in import_package(name))
        gc.collect()

        images: list[tuple[str, Built]] = []
        taken: set[str] = set()
        for module in modules:
            _report_unbuilt(module)
            if warp.has_kernels(module):
                images += self._build_warp(module, taken, in_package=True)
            if numba.has_kernels(module):
                images += self._build_numba(module, taken, in_package=True)
        if not images:
            raise InvalidArgumentError(f"There are no kernels to build in {' or '.join(names)}.")
        return images

    def _build_warp(self, module: ModuleType, taken: set[str], in_package: bool) -> list[Any]:
        job = Job(self.warp_targets, keywords=self.keywords, **self.for_warp)
        parts = build_parts(module, job, taken, in_package=in_package)
        self.extras += job.extras
        return parts

    def _build_numba(
        self, module: ModuleType, taken: set[str], in_package: bool = False
    ) -> list[tuple[str, Built]]:
        targets = self.numba_targets
        if in_package and (cpus := " or ".join(cpus_among(targets))):
            warn(f"{module.__name__} is not built for {cpus}: Numba's kernels are GPU-only.")
            targets = gpus_among(targets)
        name = next_part(module.__name__, taken)
        taken.add(name)
        return [(name, built) for built in numba.build_module(module, targets, **self.keywords)]


def _report_unbuilt(module: ModuleType) -> None:
    if names := unmade_kernels(module):
        warn(
            f"{module.__name__} makes these only as it runs, so they are left out: "
            f"{', '.join(names)}. Use `kernelpack record`, or call their factories on import."
        )
    if names := numba.unbuilt_kernels(module):
        warn(
            f"These Numba kernels of {module.__name__} have no signature, so they are left out: "
            f"{', '.join(names)}. Mark them with @kernelpack.numba.kernel(signature)."
        )


def import_file(file: Path) -> ModuleType:
    """Runs a file as the module named after its stem, with its folder on the path."""
    if not file.is_file():
        raise NotFoundError(f"Cannot read {file}: there is no such file.")
    known = sys.modules.get(file.stem)
    known_file = getattr(known, "__file__", None)
    if known is not None and not (known_file and Path(known_file).resolve() == file.resolve()):
        raise InvalidArgumentError(
            f"Cannot import {file}: a different module named '{file.stem}' is in use. Rename it."
        )
    spec = importlib.util.spec_from_file_location(file.stem, file.resolve())
    if spec is None:
        raise InvalidArgumentError(f"Cannot import {file} as Python.")
    module = importlib.util.module_from_spec(spec)
    folder = str(file.resolve().parent)
    sys.modules[file.stem] = module
    sys.path.insert(0, folder)
    try:
        # Not through the loader, whose bytecode cache can miss an edit within the same second.
        code = compile(file.read_bytes(), file.resolve(), "exec", dont_inherit=True)
        with numba.importing():
            exec(code, vars(module))
    finally:
        sys.path.remove(folder)
        if known is None:
            del sys.modules[file.stem]
        else:
            sys.modules[file.stem] = known
    return module


def _as_list(sources: object) -> list[Any]:
    return (
        list(sources)
        if isinstance(sources, Iterable) and not isinstance(sources, str)
        else [sources]
    )


def _is_python(source: Any) -> bool:
    if isinstance(source, ModuleType | ModuleDefinition):
        return isinstance(source, ModuleType)
    return Path(source).suffix == ".py"


def _definitions_of(sources: list[Any], options: dict[str, Any]) -> list[ModuleDefinition]:
    definitions = [source for source in sources if isinstance(source, ModuleDefinition)]
    files = [source for source in sources if not isinstance(source, ModuleDefinition)]
    if files:
        definitions += _core.modules_from_files(files, **options)
    elif options:
        raise InvalidArgumentError(
            f"'{next(iter(options))}' would have no effect: a ModuleDefinition has its own options."
        )
    return definitions


def _language_of(module: ModuleType) -> str:
    has_warp = warp.has_kernels(module)
    has_numba = numba.has_kernels(module)
    if has_warp and has_numba:
        raise InvalidArgumentError(
            f"{module.__name__} has both Warp and Numba kernels. Give each kind a file of its own."
        )
    if has_warp or has_numba:
        return "warp" if has_warp else "numba"
    if names := unmade_kernels(module):
        raise InvalidArgumentError(
            f"{module.__name__} has no kernels until it runs and makes {', '.join(names)}. Use "
            "`kernelpack record`."
        )
    raise InvalidArgumentError(
        f"{module.__name__} has no kernels. It should define functions that are marked "
        "@warp.kernel or @kernelpack.numba.kernel(signature)."
    )
