"""Watches what Warp runs with its own code."""

from __future__ import annotations

import inspect
import threading
from collections.abc import Callable
from typing import Any

from kernelpack.warp._private.access import Device, Function, Kernel, Module, inside, wrap
from kernelpack.warp._private.entry_points import cache_ending


def watch_launches(
    launched: Callable[[Kernel, Device, int, int | None, str], None],
    loaded: Callable[[Module, str], None],
    called: Callable[[Function], None],
) -> None:
    """Reports what Warp runs with its own code.

    `launched` gets the block size that Warp uses, the one that a GPU would use if that is known,
    and its module's `cache_ending`. `loaded` gets that ending at each load, and `called` each Warp
    function that Python calls.
    """
    context = inside("context")
    asked = threading.local()

    def note_block(original: Any, *arguments: Any, **keywords: Any) -> Any:
        if getattr(asked, "keywords", None) is not None:  # launch_tiled has changed it already.
            return original(*arguments, **keywords)
        asked.keywords = dict(zip(parameter_names, arguments, strict=False)) | keywords
        try:
            return original(*arguments, **keywords)
        finally:
            asked.keywords = None

    parameter_names = list(inspect.signature(context.launch).parameters)
    wrap(context, "launch")(note_block)
    wrap(context, "launch_tiled")(note_block)
    wrap(context.Launch, "__init__")(note_block)

    @wrap(context.ModuleExec, "get_kernel_hooks")
    def get_kernel_hooks(original: Any, executable: Any, kernel: Kernel) -> Any:
        hooks = original(executable, kernel)
        keywords = getattr(asked, "keywords", None) or {}
        device = executable.device
        wanted = max(keywords.get("block_dim") or 0, 0) or 256
        block = getattr(executable, "block_dim", 1 if device.is_cpu else wanted)
        # A tape repeats a launch with the size that Warp chose, which on the CPU is 1.
        is_known = keywords and not (device.is_cpu and keywords.get("adjoint") and wanted == 1)
        on_gpu = block if device.is_cuda else wanted if is_known else None
        launched(kernel, device, block, on_gpu, cache_ending(executable.module_hash))
        return hooks

    @wrap(context.Module, "load")
    def load(original: Any, module: Module, *arguments: Any, **keywords: Any) -> Any:
        executable = original(module, *arguments, **keywords)
        if executable:
            loaded(module, cache_ending(executable.module_hash))
        return executable

    @wrap(context.Function, "__call__")
    def call(original: Any, function: Function, /, *arguments: Any, **keywords: Any) -> Any:
        if not function.is_builtin():
            called(function)
        return original(function, *arguments, **keywords)
