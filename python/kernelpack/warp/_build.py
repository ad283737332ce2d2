"""Decides which of a Python module's Warp kernels share an image, and has those built."""

from __future__ import annotations

import dataclasses
import gc
import sys
from types import ModuleType
from typing import Any

from kernelpack._front_end import Built, require, warn
from kernelpack._targets import cpus_among
from kernelpack.errors import CompileError, InvalidArgumentError, UnsupportedError
from kernelpack.warp import _discovery, _naming, _private, _scope
from kernelpack.warp._generate import USUAL_BLOCK, GeneratedKernel, LiveKernels
from kernelpack.warp._images import Builder, first_error


@dataclasses.dataclass
class Job:
    targets: list[str]
    block_dim: int | None = None
    cpu_compiler: str | None = None
    keywords: dict[str, Any] = dataclasses.field(default_factory=dict)
    extras: list[Built] = dataclasses.field(default_factory=list)
    """The images that were built besides those for the targets, for blocks of one thread."""

    def __post_init__(self) -> None:
        if self.cpu_compiler not in (None, "kernelpack", "warp"):
            raise InvalidArgumentError(
                f"cpu_compiler is 'kernelpack' or 'warp', not {self.cpu_compiler!r}."
            )
        _private.detect_abi()


def build_module(module: Any, job: Job) -> list[Built]:
    """Does what `kernelpack.warp.compile` describes. The results are in the targets' order."""
    if isinstance(module, str):
        module = sys.modules.get(module) or require("warp", "warp").get_module(module)
    name = module.__name__ if isinstance(module, ModuleType) else module.name
    gc.collect()  # Warp still knows a kernel that was defined over, until it is collected.
    kernels = _buildable_kernels(module)
    if not kernels:
        raise InvalidArgumentError(f"{name} has no Warp kernels to build.")

    first, *others = _by_options(kernels)
    if others:
        raise UnsupportedError(
            f"{_private.key_of(others[0][0])} and {_private.key_of(first[0])} have different "
            f"module options, so they cannot share an image of {name}. Use kernelpack.build_pack."
        )
    return _build(LiveKernels(name, kernels, job.block_dim), module, job)


def build_parts(module: ModuleType, job: Job, taken: set[str], *, in_package: bool) -> list[Any]:
    """Every kernel of a Python module, as pairs of a pack's module and an image.

    `taken` has the names of the modules so far, and gets these.
    """
    kernels = _buildable_kernels(module)
    if not kernels and not in_package:
        raise InvalidArgumentError(f"{module.__name__} has no Warp kernels to build.")

    parts: list[tuple[str, Built]] = []

    def add(name: str, images: list[Built]) -> None:
        part = _naming.next_part(name, taken)
        taken.add(part)
        parts.extend((part, image) for image in images)

    for name, group in _group(module, kernels, in_package):
        for sources in _by_block_size(name, group, job.block_dim):
            add(name, _build(sources, module, job))
            if images := _build_for_lone_threads(sources, job):
                add(name, images)
                job.extras += images
    return parts


def _buildable_kernels(module: Any) -> list[Any]:
    kernels = _discovery.kernels_of(module)
    for kernel in kernels:
        if not _private.instances_of(kernel):
            warn(
                f"The generic kernel {_private.key_of(kernel)} is left out. Give it a "
                "warp.overload(), or use `kernelpack record`."
            )
    return _private.instances_of(*kernels)


def _by_options(kernels: list[Any]) -> list[list[Any]]:
    groups: list[list[Any]] = []
    for kernel in kernels:
        same = (each for each in groups if each[0].module.options == kernel.module.options)
        if group := next(same, None):
            group.append(kernel)
        else:
            groups.append([kernel])
    return groups


def _group(module: ModuleType, kernels: list[Any], in_package: bool) -> list[tuple[str, list[Any]]]:
    """Each is named for Warp's module, but a file whose kernels can share an image stays whole."""
    if not in_package and len(_by_options(kernels)) == 1:
        return [(module.__name__, kernels)]

    families: dict[str, list[Any]] = {}
    # Those that are in the module itself come before those with module="unique".
    for kernel in sorted(kernels, key=lambda each: _private.is_unique(each.module)):
        families.setdefault(_scope.family_of(kernel.module), []).append(kernel)
    return [(name, group) for name, family in families.items() for group in _by_options(family)]


def _exceeds_its_bounds(kernel: GeneratedKernel) -> bool:
    return kernel.entry.blocks == "exactly" and kernel.entry.block > kernel.most_threads


def _by_block_size(name: str, kernels: list[Any], block_dim: int | None) -> list[LiveKernels]:
    """Unless a size is asked for, a tile kernel's `launch_bounds` lowers its module's."""
    whole = LiveKernels(name, kernels, block_dim)
    if block_dim is not None or not any(map(_exceeds_its_bounds, whole.plain.kernels)):
        return [whole]

    sizes: dict[int, list[Any]] = {}
    for kernel in whole.plain.kernels:
        size = kernel.most_threads if _exceeds_its_bounds(kernel) else kernel.entry.block
        sizes.setdefault(size, []).append(whole.kernels[kernel.entry.identity])
    return [LiveKernels(name, sizes[size], size) for size in sorted(sizes, reverse=True)]


def _build(sources: LiveKernels, module: Any, job: Job) -> list[Built]:
    generated = sources.plain.kernels
    held = _discovery.variables_of(module)
    variables = {identity: held[each] for identity, each in sources.kernels.items() if each in held}
    names = _naming.name_apart(generated, variables)

    for kernel in generated:
        _report_assumptions(kernel, job)
    renamed = [each for each in generated if names[each.entry.identity] != each.name]
    for name in dict.fromkeys(kernel.name for kernel in renamed):
        own = sorted(names[each.entry.identity] for each in generated if each.name == name)
        warn(f"{sources.name} has several kernels named {name}. In the pack: {', '.join(own)}.")
    return Builder(sources, names, job.keywords).build(job.targets, job.cpu_compiler)


def _report_assumptions(kernel: GeneratedKernel, job: Job) -> None:
    if _exceeds_its_bounds(kernel):
        raise InvalidArgumentError(
            f"{kernel.name} has launch_bounds of {kernel.most_threads} threads, so it cannot be "
            f"built for a block_dim of {kernel.entry.block}."
        )
    is_assumed = job.block_dim is None and kernel.entry.block == USUAL_BLOCK
    if kernel.entry.blocks == "exactly" and is_assumed:
        warn(
            f"The code of {kernel.name} depends on its block_dim, which is taken to be "
            f"{USUAL_BLOCK}. Give --block-dim, or use `kernelpack record`, which sees each one."
        )
    if objects := ", ".join(kernel.usage.objects):
        warn(
            f"{kernel.name} uses Warp's run-time objects ({objects}). Only Warp can make those, so "
            "launch it with the id of one."
        )


def _build_for_lone_threads(sources: LiveKernels, job: Job) -> list[Built]:
    """On the CPU, `wp.launch` gives a block one thread. What depends on that is built again."""
    entries = (kernel.entry for kernel in sources.plain.kernels)
    dependent = [each for each in entries if each.blocks == "exactly" and each.block != 1]
    cpus = cpus_among(job.targets)
    if not cpus or not dependent:
        return []
    try:
        lone = LiveKernels(sources.name, [sources.kernels[each.identity] for each in dependent], 1)
        names = _naming.name_apart(lone.plain.kernels, {})
        names = {identity: f"{name}.block1" for identity, name in names.items()}
        return Builder(lone, names, job.keywords).build(cpus, job.cpu_compiler)
    except CompileError as error:
        warn(
            f"On the CPU, wp.launch can run the tile kernels of {sources.name} only with Warp's "
            f"enable_cpu_blocks. They do not build for one thread: {first_error(str(error))}"
        )
        return []
