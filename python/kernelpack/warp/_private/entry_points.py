"""Loaded code, in the form in which Warp launches it."""

from __future__ import annotations

import ctypes
import dataclasses
import itertools
from typing import Any

from kernelpack import _core
from kernelpack.errors import UnsupportedError
from kernelpack.warp._private.access import Device, Kernel, inside


@dataclasses.dataclass(frozen=True)
class Runnable:
    """A kernel as Warp launches it."""

    hooks: Any
    name: str
    digest: bytes
    """With the kernel's key, this tells it from others in a graph on the CPU."""
    owner: Any
    """What its code lives as long as."""


def cpu_hooks(forward: int, backward: int | None) -> Any:
    """From the addresses of C functions."""

    def to_function(address: int | None) -> Any:
        if address is None:
            return None
        function: Any = ctypes.CFUNCTYPE(None)(address)
        function.errcheck = _core.raise_warp_failure
        return function

    return inside("context").KernelHooks(to_function(forward), to_function(backward))


def load_on_gpu(file: str, device: Device) -> Any:
    """A module's handle in the device's context, or None. The file is a .cubin or a .ptx."""
    return inside("build").load_cuda(file, device)


def gpu_hooks(
    handle: Any, device: Device, entries: list[tuple[str, int] | None], cluster: int
) -> Any:
    """`entries` are the forward and backward symbols, each with its bytes of shared memory."""
    context = inside("context")
    core = context.runtime.core
    functions = []
    for entry in entries:
        function = entry and core.wp_cuda_get_kernel(device.context, handle, entry[0].encode())
        if function and entry:
            # A size that the device lacks fails the launch, and only that direction's.
            core.wp_cuda_configure_kernel_shared_memory(function, entry[1])
            if cluster > 1:
                core.wp_cuda_set_kernel_cluster_attrs(function, cluster, 1, 1)
        functions.append(function)

    sizes = [entry[1] if entry else 0 for entry in entries]
    clusters = {"cluster_dim": cluster} if cluster > 1 else {}
    return context.KernelHooks(*functions, *sizes, **clusters)


def takes_dimensions(kernel: Kernel, count: int) -> bool:
    """Whether Warp lays out this kernel's launch bounds for so many."""
    return bool(getattr(kernel.adj, "kernel_dim", count) == count)


_handle_numbers = itertools.count(1 << 20, 1 << 4)


def compile_with_warp(kernel: Kernel, device: Device, block: int, *, alone: bool) -> Runnable:
    """`alone` leaves out the rest of its module, which may have no source."""
    module = kernel.module
    if alone:
        module = inside("context").Module(module.name, None)
        module.options = dict(kernel.module.options)
        module._live_kernels.add(kernel)
        module.has_unresolved_static_expressions = True
        module.cpu_exec_id = next(_handle_numbers)  # Its CPU code is known by name and this.

    loaded = inside("context").Module.load.__wrapped__(module, device, block)
    if not loaded:  # Older releases have logged why.
        raise UnsupportedError(f"Warp cannot compile {kernel.key}.")
    hooks = loaded.get_kernel_hooks(kernel)
    return Runnable(hooks, kernel.get_mangled_name(), loaded.module_hash, loaded)


def cache_ending(module_hash: bytes) -> str:
    """What follows the last "_" in the name of a module's folder in Warp's cache."""
    return module_hash.hex()[:7]
