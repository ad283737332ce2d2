"""Keeps a direct launch, `kernel[dim](...)`, from slipping past Warp's tapes and captures."""

from __future__ import annotations

import sys
from typing import Any

from kernelpack import _core
from kernelpack.errors import UnsupportedError
from kernelpack.warp import _private

_ADVICE = "Call kernelpack.warp.use() with the pack, and launch the kernel with wp.launch."


def reconcile(kernel: _core.Kernel, gpu: int, arguments: list[Any], stream: Any) -> Any:
    """Gives the stream to launch on. `gpu` is -1 for the CPU."""
    if not _private.is_running():
        return stream
    if _private.is_taping() and any(map(_requires_gradient, arguments)):
        raise UnsupportedError(
            f"A wp.Tape does not see a direct launch of {kernel.name}, so its gradient would be "
            f"zero. {_ADVICE}"
        )
    if gpu < 0 and _private.is_capturing_on_cpu():
        raise UnsupportedError(
            f"Warp's capture on the CPU does not see a direct launch of {kernel.name}, which would "
            f"run now and never with the graph. {_ADVICE}"
        )
    captured = _private.join_capture(gpu, kernel) if gpu >= 0 else None
    return captured if stream is None else stream


def _requires_gradient(value: Any) -> bool:
    if isinstance(value, sys.modules["warp"].array):
        return bool(value.requires_grad)
    if isinstance(value, dict):
        value = list(value.values())
    elif hasattr(value, "__dataclass_fields__"):
        value = [getattr(value, name) for name in value.__dataclass_fields__]
    parts = value if isinstance(value, list | tuple) else _private.struct_values(value)
    return any(map(_requires_gradient, parts or ()))
