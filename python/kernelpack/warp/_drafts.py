"""Builds the kernels that a recorded application launched into modules, once it has ended."""

from __future__ import annotations

import dataclasses
import os
import pickle
import shutil
import signal
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from kernelpack import _core
from kernelpack._core import Image
from kernelpack._targets import cpus_among, is_cpu
from kernelpack.errors import CompileError, Error, NotFoundError
from kernelpack.warp import _cpu_source, _generate, _naming
from kernelpack.warp._generate import Generated, GeneratedKernel, Installation
from kernelpack.warp._images import Builder, first_error, only_for_gpus
from kernelpack.warp._index import Definition

# Every compile reads Warp's headers, so kernels share one. But a large one leaves cores idle.
_MOST_SOURCE = 600_000
_COMPILER_OPTIONS = ("block_dim", "fast_math", "fuse_fp", "lineinfo", "mode", "verify_fp")


@dataclasses.dataclass
class Draft:
    """The `Sources` of one kernel for one block size, which needs no Warp module any more."""

    name: str
    warp: Installation
    plain: Generated
    others: dict[Any, Generated | str]
    targets: set[str]
    code: str
    """A digest of what `plain` means."""
    ending: str
    """Of its module's folder in Warp's cache."""

    @property
    def kernel(self) -> GeneratedKernel:
        return self.plain.kernels[0]

    def generate(self, language: str, mathdx_arch: int | None = None) -> Generated:
        found = self.others[language, mathdx_arch]
        if isinstance(found, str):
            raise CompileError(found)
        return found


class _Unit:
    """Drafts that are compiled together, and become one module."""

    def __init__(self, drafts: list[Draft]) -> None:
        self.drafts = drafts
        self.images: dict[str, Future[Image]] = {}
        sources = drafts[0] if len(drafts) == 1 else _merge(drafts)
        self.definitions = sources.plain.definitions
        self.builder = Builder(sources, _naming.name_apart(sources.plain.kernels, {}), {"jobs": 1})

    def build(self, target: str) -> Image:
        if is_cpu(target):
            # Warp's own compiler takes over only for the one kernel that needs it.
            compiler = "kernelpack" if len(self.drafts) > 1 else None
            return self.builder.build_for_cpu(target, compiler).image
        try:
            return self.builder.build_for_gpus([target])[target].image
        except NotFoundError:  # Warp's users need have no toolkit.
            return self.builder.build_with_warp(target).image


def _merge(drafts: list[Draft]) -> Draft:
    """Each source has its own copy of the functions and structs that it uses, in a namespace."""
    header = _generate.header_of(drafts[0].plain.source)
    sources, kernels = [header], []
    definitions: dict[str, Definition] = {}
    for number, draft in enumerate(drafts):
        namespace = f"kernelpack_{number}"
        sources.append(_generate.in_namespace(namespace, draft.plain.source.removeprefix(header)))
        kernels.append(dataclasses.replace(draft.kernel, namespace=namespace))
        definitions |= draft.plain.definitions

    plain = Generated("\n".join(sources), kernels, definitions, drafts[0].plain.options, [], [])
    return dataclasses.replace(drafts[0], plain=plain, others={})


def _sharing_key(draft: Draft) -> Any:
    """Drafts with the same one can be merged."""
    options, header = draft.plain.options, _generate.header_of(draft.plain.source)
    is_alone = (
        not header
        or only_for_gpus(draft.plain)
        or any(_generate.takes_mathdx(draft.plain, target) for target in draft.targets)
        or any(options.get(name) for name in ("extra_cuda_preamble", "extra_cuda_include_dirs"))
    )
    settings = [options[name] for name in _COMPILER_OPTIONS]
    settings.append(bool(cpus_among(draft.targets)) and _cpu_source.needs_no_simd(draft.plain))
    alone = draft.kernel.entry.identity if is_alone else ""
    return draft.name, draft.warp, frozenset(draft.targets), header, alone, *settings


def _units_of(drafts: list[Draft]) -> Iterator[_Unit]:
    groups = defaultdict(list)
    for draft in drafts:
        groups[_sharing_key(draft)].append(draft)

    for group in groups.values():
        taken: list[Draft] = []
        for draft in group:
            if taken and sum(len(each.plain.source) for each in [*taken, draft]) > _MOST_SOURCE:
                yield _Unit(taken)
                taken = []
            taken.append(draft)
        yield _Unit(taken)


class _Build:
    def __init__(self, session: Path) -> None:
        self.is_compiling = False
        self._folder = session / "warp"
        self._cache = session / "caches" / "Warp"
        self._problems: list[str] = []
        self._unbuilt: list[Draft] = []
        self._endings: dict[str, set[str]] = defaultdict(set)

    def run(self) -> None:
        units = self._compile(list(_units_of(self._read_drafts())))
        for unit in units:
            self._note_failures(unit)

        if built := [unit for unit in units if unit.images]:
            self._write_modules(built)
            identities = {draft.kernel.entry.identity for unit in built for draft in unit.drafts}
            self._write_list("built", sorted(identities))
            self._prune_cache()
        self._write_list("problems", self._problems)

    def _write_list(self, name: str, texts: list[str]) -> None:
        (self._folder / name).write_bytes(os.fsencode("\0".join(texts)))

    def _names_in(self, folder: str) -> set[str]:
        return {file.name for file in self._folder.glob(f"{folder}/*") if file.suffix != ".tmp"}

    def _read_drafts(self) -> list[Draft]:
        """One for each kernel and block size, with the targets of all its launches."""
        variants: dict[tuple[str, int], Draft] = {}
        ambiguous: dict[str, Draft] = {}
        for name in sorted(self._names_in("drafts")):
            draft: Draft = pickle.loads((self._folder / "drafts" / name).read_bytes())
            entry = draft.kernel.entry
            self._endings[entry.identity].add(draft.ending)
            known = variants.setdefault((entry.identity, entry.block), draft)
            known.targets |= draft.targets
            known.others |= draft.others
            if known.code != draft.code:
                ambiguous[entry.identity] = draft

        for draft in ambiguous.values():
            self._give_up(draft, "it has several forms, which only its source tells apart")
        drafts = (each for each in variants.values() if each.kernel.entry.identity not in ambiguous)
        # The part that takes a module's plain name is the one for the most targets.
        return sorted(drafts, key=lambda each: (each.name, -len(each.targets), each.kernel.stem))

    def _give_up(self, draft: Draft, reason: str) -> None:
        self._unbuilt.append(draft)
        self._problems.append(f"Warp's {draft.kernel.name} of {draft.name} is left out: {reason}")

    def _compile(self, units: list[_Unit]) -> list[_Unit]:
        """A unit that fails is compiled again, a kernel at a time. A signal stops the rest."""
        pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))

        def start(started: list[_Unit]) -> list[_Unit]:
            for unit in sorted(
                started, key=lambda each: -sum(len(d.plain.source) for d in each.drafts)
            ):
                targets = sorted(
                    unit.drafts[0].targets, key=lambda target: (not is_cpu(target), target)
                )
                unit.images = {target: pool.submit(unit.build, target) for target in targets}
            return started

        done: list[_Unit] = []
        pending = list(reversed(start(units)))
        try:
            self.is_compiling = True
            while pending:
                errors = [image.exception() for image in pending[-1].images.values()]
                unit = pending.pop()
                if any(errors) and len(unit.drafts) > 1:
                    pending += reversed(start([_Unit([draft]) for draft in unit.drafts]))
                else:
                    done.append(unit)
            self.is_compiling = False
        except KeyboardInterrupt:
            pool.shutdown(wait=False, cancel_futures=True)
        return done + pending

    def _note_failures(self, unit: _Unit) -> None:
        for target, image in list(unit.images.items()):
            is_finished = image.done() and not image.cancelled()
            error = image.exception() if is_finished else Error("the build was stopped")
            if error is not None:
                del unit.images[target]
                for draft in unit.drafts:
                    self._give_up(draft, f"for {target}, {first_error(str(error) or repr(error))}")

    def _write_modules(self, units: list[_Unit]) -> None:
        # Whatever must still run from its source keeps it.
        kept = dict.fromkeys(self._names_in("called"), "Python calls it")
        for draft in self._unbuilt:
            kept |= dict.fromkeys(draft.plain.definitions, f"{draft.kernel.name} was not built")

        names: set[str] = set()
        with _core.PackWriter(self._folder / "modules.kpk") as writer:
            for unit in units:
                name = _naming.next_part(unit.drafts[0].name, names)
                names.add(name)
                definitions = {
                    digest: dataclasses.replace(each, kept=each.kept or kept.get(digest, ""))
                    for digest, each in unit.definitions.items()
                }
                for image in (future.result() for future in unit.images.values()):
                    unit.builder.add_index(image, definitions, is_recorded=True)
                    writer.add(name, image, listing=False)

    def _prune_cache(self) -> None:
        """Leaves in Warp's cache what did not become a module, to be recorded as files."""
        spared = self._names_in("spared")
        for draft in self._unbuilt:
            spared |= self._endings[draft.kernel.entry.identity]
        replaced = tuple(f"_{ending}" for ending in self._names_in("loaded") - spared)

        keeps_source = (self._folder / "keep_source").exists()
        for folder in self._cache.glob("*/*"):
            if folder.name.endswith(replaced) or (folder.name == "lto" and not spared):
                for file in list(folder.iterdir()):
                    if file.is_dir():
                        shutil.rmtree(file)
                    elif not (keeps_source and file.suffix in (".cu", ".cpp")):
                        file.unlink()


def _show_warning(message: Any, *_: Any, **__: Any) -> None:
    print(f"kernelpack: warning: {message}", file=sys.stderr)


def build_all(session: str) -> None:
    """A signal stops the compilers, and ends this process once what is built has been written."""
    received: list[int] = []

    def stop(number: int, _: Any) -> None:
        received.append(number)
        if build.is_compiling:
            build.is_compiling = False
            raise KeyboardInterrupt

    build = _Build(Path(session))
    warnings.showwarning = _show_warning
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, stop)
    build.run()

    if received:
        signal.signal(received[0], signal.SIG_DFL)
        signal.raise_signal(received[0])
