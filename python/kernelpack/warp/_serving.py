"""Answers Warp's launches from the packs in use, and says what becomes of those that they lack."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable

from kernelpack import _core
from kernelpack._front_end import warn
from kernelpack.errors import NotFoundError
from kernelpack.warp import _identity, _private, _scope, _substitutes, _syntax
from kernelpack.warp._catalog import catalog
from kernelpack.warp._private import Device, Kernel, Module, Runnable


class _Server:
    def __init__(self) -> None:
        self.report_miss: Callable[[str], None] = warn
        self.defers_every_module = False
        """Warp then compiles no module until a launch needs it, whatever `wp.force_load` asks."""
        self.is_strict = False
        self.cached_modules: set[str] = set()
        """The endings of the folders that a replay has put in Warp's cache."""
        self._lock = threading.RLock()
        self._is_installed = False

    def add(self, pack: _core.Pack) -> bool:
        """Says whether the pack has any of Warp's kernels."""
        with self._lock:
            if not self._is_installed:
                _private.require_interceptable()
                _private.intercept_definitions(
                    _substitutes.substitute_for, _identity.digest_if_bodiless
                )
                _private.intercept_loads(self._serves, self._find)
                self._is_installed = True
            has_kernels = catalog.add(pack)
            _substitutes.adopt_earlier_definitions()
            _private.ask_again_which_are_served()
        return has_kernels

    def _serves(self, module: Module) -> bool:
        if _private.is_capturing_to_save():
            return _is_load_only(module) or _lacks_bodies(module)
        if self.defers_every_module or _scope.family_of(module) in catalog.families:
            return True
        kernels = _private.kernels_of(module)
        return _is_load_only(module) or any(map(_is_empty, kernels)) or _lacks_bodies(module)

    def _find(self, kernel: Kernel, device: Device, block: int) -> Runnable:
        with self._lock:
            survey = _identity.survey(kernel)
            try:
                return _from_pack(kernel, survey, device, block)
            except NotFoundError as error:
                miss = f"{_describe_miss(kernel, device)} {error}".rstrip()

        if obstacle := _obstacle_to_compiling(kernel, survey):
            raise NotFoundError(f"{miss} {obstacle}")

        # A kernel that was empty when Warp's cache was recorded is no stub.
        taken_for_stub = NotFoundError(f"{miss} Its body is empty, so it is taken for a stub.")
        if _is_empty(kernel) and not self.cached_modules:
            raise taken_for_stub
        if self.is_strict and not self.cached_modules:
            self.report_miss(miss)
            raise NotFoundError(miss)
        is_alone = _lacks_bodies(kernel.module)
        runnable = _private.compile_with_warp(kernel, device, block, alone=is_alone)
        was_recorded = _private.cache_ending(runnable.digest) in self.cached_modules
        if _is_empty(kernel) and not was_recorded:
            raise taken_for_stub

        if _scope.family_of(kernel.module) in catalog.families and not was_recorded:
            self.report_miss(f"{miss} Warp compiles it instead.")
        return runnable


server = _Server()


def _is_load_only(module: Module) -> bool:
    prefixes = tuple(filter(None, os.environ.get("KERNELPACK_LOAD_ONLY", "").split(",")))
    return any(name.startswith(prefixes) for name in (module.name, _scope.family_of(module)))


def _is_empty(kernel: Kernel) -> bool:
    """Whether it takes arguments and does nothing with them, as one that was stubbed by hand."""
    return bool(_private.parameters_of(kernel)) and not _syntax.statements_of(
        _private.body_of(kernel).tree
    )


def _lacks_bodies(module: Module) -> bool:
    """Whether Warp would fail to compile the module, for want of a body in it or elsewhere."""
    if not _substitutes.any_absent():
        return False
    instances = _private.instances_of(*_private.kernels_of(module))
    return any(map(_identity.digest_if_bodiless, instances))


def _from_pack(kernel: Kernel, survey: _identity.Survey, device: Device, block: int) -> Runnable:
    """Raises NotFoundError with the reason, which may be empty."""
    candidates = catalog.kernels.get(survey.identity, [])
    if not candidates:
        raise NotFoundError(_explain_absence(kernel))

    fitting = [packed for packed in candidates if packed.takes(block, device)]
    reason = None
    for packed in sorted(fitting, key=lambda packed: packed.entry.block):
        check = "" if survey.absent else packed.entry.check
        if check and check != _identity.translated_digest(kernel, packed.entry.block):
            reason = reason or NotFoundError("A wp.static in it now has another value.")
            continue
        try:
            return packed.load(kernel, device, block)
        except NotFoundError as error:
            reason = reason or error

    # A part that takes any block on the CPU may have no code for this device.
    if others := sorted({packed.entry.block for packed in candidates if packed not in fitting}):
        sizes = " and ".join(map(str, others))
        raise NotFoundError(f"It was built for a block_dim of {sizes}, and not of {block}.")
    raise reason or NotFoundError("")


def _describe_miss(kernel: Kernel, device: Device) -> str:
    family = _scope.family_of(kernel.module)
    names = {packed.part.pack.name for packed in catalog.families.get(family, [])}
    packs = " and ".join(sorted(names or catalog.versions)) or "the pack"
    return f"Warp's kernel {_scope.name_of(kernel)} of {family} is not in {packs} for {device}."


def _explain_absence(kernel: Kernel) -> str:
    family = catalog.families.get(_scope.family_of(kernel.module), [])
    for pack in dict.fromkeys(packed.part.pack.name for packed in family):
        if _private.version() not in catalog.versions[pack]:
            built = " and ".join(sorted(catalog.versions[pack]))
            return f"That was built with Warp {built}, and this is Warp {_private.version()}."
    if any(packed.entry.name == _scope.name_of(kernel) for packed in family):
        return "One of that name is, but with other source, constants, functions, types or options."
    return ""


def _obstacle_to_compiling(kernel: Kernel, survey: _identity.Survey) -> str | None:
    if absent := survey.absent:
        first = next((each for each in absent if each.trouble), absent[0])
        if first.trouble:
            return f"Nothing can run {first.name}: {first.trouble}."
        return f"Warp cannot compile it, as the body of {first.name} is gone. Record this launch."
    if _is_load_only(kernel.module):
        return "KERNELPACK_LOAD_ONLY forbids compiling it."
    return None
