"""Under `kernelpack record`, leaves a draft of each kernel that the application launches.

Warp runs the kernel as always. The source is generated at once, since a constant that it reads may
change later, and is compiled when the application has ended.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import os
import pickle
import sys
import threading
from collections import defaultdict
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from kernelpack import _core
from kernelpack._targets import cpus_among, is_cpu
from kernelpack.errors import Error
from kernelpack.warp import _generate, _identity, _private, _scope, _syntax
from kernelpack.warp._drafts import Draft
from kernelpack.warp._generate import USUAL_BLOCK, Generated, LiveKernels
from kernelpack.warp._images import first_error
from kernelpack.warp._targets import architecture_of, target_of


class Recording:
    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self._targets = set(filter(None, (self._folder / "targets").read_text().split(",")))
        self._lock = threading.RLock()
        self._launches: WeakKeyDictionary[Any, dict[Any, object]] = WeakKeyDictionary()
        self._revisions: dict[tuple[_private.Module, str], object] = {}
        self._as_loaded: WeakKeyDictionary[Any, dict[str, str]] = WeakKeyDictionary()
        self._drafted: set[Any] = set()
        self._called: set[str] = set()

    def start(self) -> None:
        _private.require_interceptable()
        _private.watch_launches(self._launched, self._loaded, self._note_call)

    def _deposit(self, name: str, content: bytes = b"") -> None:
        """The file appears whole or not at all, as any process may die."""
        file = self._folder / name
        file.parent.mkdir(exist_ok=True)
        unfinished = file.with_name(f"{os.getpid()}-{threading.get_ident()}.tmp")
        unfinished.write_bytes(content)
        unfinished.replace(file)

    def _loaded(self, module: _private.Module, ending: str) -> None:
        """Warp has just read the constants of all the module's kernels, launched or not."""
        with self._lock:
            if self._revisions.get((module, ending)) is _private.revision_of(module):
                return
            self._revisions[module, ending] = _private.revision_of(module)

            # A failure here comes again at the launch, which reports it.
            with contextlib.suppress(Exception):
                self._deposit(f"loaded/{ending}")
                for kernel in _private.kernels_of(module):
                    if not _scope.is_in_warp(_private.python_function_of(kernel)):
                        for instance in _private.instances_of(kernel):
                            identities = self._as_loaded.setdefault(instance, {})
                            identities.setdefault(ending, _identity.survey(instance).identity)

    def _spare(self, ending: str) -> None:
        with contextlib.suppress(OSError):
            self._deposit(f"spared/{ending}")

    def _note_call(self, function: _private.Function) -> None:
        for body in map(_private.body_of, _private.overloads_of(function)):
            if body.source not in self._called and not _scope.is_in_warp(body.function):
                self._called.add(body.source)
                if isinstance(written := ast.parse(body.source).body[0], ast.FunctionDef):
                    self._deposit(f"called/{_syntax.body_digest(written)}")

    def _launched(
        self, kernel: Any, device: Any, block: int, on_gpu: int | None, ending: str
    ) -> None:
        launch, revision = (target_of(device), block, on_gpu), _private.revision_of(kernel.module)
        if _private.is_capturing_to_save():
            self._spare(ending)
        with self._lock:
            known = self._launches.setdefault(kernel, {})
            if known.get(launch) is revision:
                return
            known[launch] = revision

            try:
                self._draft(kernel, launch, ending)
            except Exception as error:  # The application goes on, whatever becomes of this.
                self._give_up(kernel, ending, first_error(str(error) or repr(error)))

    def _give_up(self, kernel: Any, ending: str, reason: str) -> None:
        self._spare(ending)
        with contextlib.suppress(Error):
            _core.add_session_note(f"Warp's {_scope.name_of(kernel)} is no module: {reason}")

    def _draft(self, kernel: Any, launch: tuple[str, int, int | None], ending: str) -> None:
        identity = _identity.survey(kernel).identity
        if self._as_loaded.get(kernel, {}).get(ending, identity) != identity:
            reason = (
                "a value that it uses changed after Warp had loaded its module with the old one"
            )
            self._give_up(kernel, ending, f"{reason}. Give that value a name of its own.")
            return
        if (seen := (identity, _private.last_hash(kernel), launch)) in self._drafted:
            return
        self._drafted.add(seen)

        @functools.cache
        def sources_for(block: int) -> LiveKernels:
            family = _scope.family_of(kernel.module)
            return LiveKernels(family, [kernel], block, names_by_identity=True)

        _, own_block, _ = launch
        blocks = sources_for(own_block).plain.kernels[0].entry.blocks
        for block, targets in self._targets_by_block(blocks, launch).items():
            self._leave(sources_for(block), targets, ending)

    def _leave(self, sources: LiveKernels, targets: set[str], ending: str) -> None:
        entry = sources.plain.kernels[0].entry
        code = _identity.digest_of_code(sources.plain.source)
        others = _other_sources(sources, targets)
        draft = Draft(sources.name, sources.warp, sources.plain, others, targets, code, ending)

        self._deposit("path", os.fsencode("\0".join(map(os.path.abspath, sys.path))))
        self._deposit("interpreter", os.fsencode(sys.executable))
        name = _syntax.digest_of(entry.identity, entry.block, code, *sorted(targets), ending)
        self._deposit(f"drafts/{name}", pickle.dumps(draft))

    def _targets_by_block(
        self, blocks: str, launch: tuple[str, int, int | None]
    ) -> dict[int, set[str]]:
        """The block size for which each target's code must be generated."""
        own_target, own_block, on_gpu = launch
        has_blocks = getattr(sys.modules["warp"].config, "enable_cpu_blocks", False)
        on_cpu = own_block if is_cpu(own_target) or has_blocks else 1

        targets = defaultdict(set)
        for target in self._targets | {own_target}:
            block = on_cpu if is_cpu(target) else on_gpu
            # Programs that ask for blocks of one thread on the CPU ask for larger ones on a GPU.
            if blocks == "any" or (blocks == "at_most" and (is_cpu(target) or block == 1)):
                block = USUAL_BLOCK
            if block is not None:
                targets[block].add(target)
        return targets


def _other_sources(sources: LiveKernels, targets: set[str]) -> dict[Any, Generated | str]:
    """What `generate` may be asked for, or why there is none."""
    wanted: set[tuple[str, int | None]] = {("cpu", None)} if cpus_among(targets) else set()
    for target in targets:
        if _generate.takes_mathdx(sources.plain, target):
            wanted.add(("cuda", architecture_of(target)))

    others: dict[Any, Generated | str] = {}
    for request in wanted:
        try:
            others[request] = sources.generate(*request)
        except Error as error:
            others[request] = str(error)
    return others
