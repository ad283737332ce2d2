"""Has Warp take a module's kernels from elsewhere."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from kernelpack import _core
from kernelpack.warp._private.access import Device, Kernel, Module, inside, public_warp, wrap
from kernelpack.warp._private.captures import is_capturing_to_save
from kernelpack.warp._private.definitions import (
    all_modules,
    instances_of,
    kernels_of,
    module_options,
)
from kernelpack.warp._private.entry_points import Runnable
from kernelpack.warp._private.releases import detect_abi


class _Executable:
    """Stands in for Warp's ModuleExec: one module, on one device, with one block size."""

    binary_path = None
    cuda_compile_artifact = None

    def __init__(self, device: Device, block: int, find: Callable[..., Runnable]) -> None:
        self.device = device
        self.block_dim = block
        self.module_hash = bytes(32)
        self._find = find
        self._found: WeakKeyDictionary[Kernel, Runnable] = WeakKeyDictionary()
        self._owners: dict[int, Any] = {}  # A graph holds this object, and may outlive a kernel.

    def get_kernel_hooks(self, kernel: Kernel) -> Any:
        found = self._found.get(kernel)
        if found is None:
            found = self._found[kernel] = self._find(kernel, self.device, self.block_dim)
            self._owners[id(found.owner)] = found.owner
        self.module_hash = found.digest
        return found.hooks

    def get_kernel_mangled_name(self, kernel: Kernel) -> str:
        self.get_kernel_hooks(kernel)
        return self._found[kernel].name

    def _get_forward_cuda_kernel(self, kernel: Kernel) -> Any:
        return self.get_kernel_hooks(kernel).forward


def intercept_loads(
    is_served: Callable[[Module], bool], find: Callable[[Kernel, Device, int], Runnable]
) -> None:
    """For a module that `is_served`, Warp asks `find` for each kernel that it will launch."""
    context = inside("context")
    original = context.Module.load

    # Every launch passes here, so it is not made with `wrap`.
    @functools.wraps(original)
    def load(self: Module, device: Device, block_dim: Any = None, *rest: Any, **named: Any) -> Any:
        if rest or named:  # From wp.load_aot_module, whose choice of code stands.
            self.kernelpack_is_ahead_of_time = True
            self.kernelpack_loaded = None
            return original(self, device, block_dim, *rest, **named)

        known = self.kernelpack_loaded
        if known is None or known[0] is not self.resolved_options:
            is_ours = not self.kernelpack_is_ahead_of_time and is_served(self)
            known = self.kernelpack_loaded = (self.resolved_options, {} if is_ours else None)
            if is_ours:
                _settle_grid_strides(self)
        executables = known[1]
        if executables is None:
            return original(self, device, block_dim)

        found = executables.get((id(device), block_dim))
        if found is None:
            device = public_warp().get_device(device)
            fresh = _Executable(device, block_dim or self.options["block_dim"], find)
            found = executables.setdefault((id(device), block_dim), fresh)
        return found

    context.Module.kernelpack_loaded = None
    context.Module.kernelpack_is_ahead_of_time = False
    context.Module.load = load
    if detect_abi() != "1.13":
        for name in ("kernel_dim", "tid_extent_limit_candidate"):
            setattr(inside("codegen").Adjoint, name, _FromReferences(name))

    def reconsider(original: Any, *arguments: Any, **keywords: Any) -> Any:
        before = is_capturing_to_save()
        result = original(*arguments, **keywords)
        if is_capturing_to_save() != before:
            ask_again_which_are_served()
        return result

    wrap(context, "capture_begin")(reconsider)
    wrap(context, "capture_end")(reconsider)

    @wrap(context, "capture_launch")
    def capture_launch(launch: Any, *arguments: Any, **keywords: Any) -> Any:
        try:
            return launch(*arguments, **keywords)
        finally:
            _core.raise_warp_failure()


def ask_again_which_are_served() -> None:
    for module in all_modules():
        module.kernelpack_loaded = None


# A launch reads some things from a kernel that Warp works out as it hashes the module. That is
# never done for a module from a pack.


def _settle_grid_strides(module: Module) -> None:
    if resolve := getattr(inside("codegen"), "resolve_grid_stride", None):
        default = module_options(module)["default_grid_stride"]
        for instance in instances_of(*kernels_of(module)):
            instance.grid_stride = resolve(instance.options, default)


class _FromReferences:
    """An attribute that `Adjoint.get_references` sets, and that hides this once it has."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, adjoint: Any, owner: Any = None) -> Any:
        if adjoint is not None:
            adjoint.get_references()
            if self._name in vars(adjoint):
                return vars(adjoint)[self._name]
        raise AttributeError(self._name)
