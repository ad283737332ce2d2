"""Warp's tapes and captures."""

from __future__ import annotations

import sys
from typing import Any

from kernelpack.warp._private.access import inside, public_warp


def is_running() -> bool:
    """Whether the imported `warp` is NVIDIA's, and has been initialised."""
    return getattr(sys.modules.get("warp._src.context"), "runtime", None) is not None


def is_taping() -> bool:
    return inside("context").runtime.tape is not None


def is_capturing_on_cpu() -> bool:
    capture = getattr(inside("context").runtime, "_apic_capture", None)
    return capture is not None and bool(capture.device.is_cpu)


def is_capturing_to_save() -> bool:
    """Whether `wp.capture_save` may follow, which copies the files of Warp's own code."""
    capture = getattr(inside("context").runtime, "_apic_capture", None)
    return capture is not None and bool(getattr(capture, "apic_savable", False))


def join_capture(ordinal: int, code: Any) -> int | None:
    """The handle of a GPU's current stream, if Warp captures it. The graph then holds `code`."""
    runtime = inside("context").runtime
    if not runtime.captures:
        return None
    stream = public_warp().get_stream(f"cuda:{ordinal}")
    if not stream.is_capturing:
        return None
    number = runtime.core.wp_cuda_stream_get_capture_id(stream.cuda_stream)
    if graph := runtime.captures.get(number):
        graph._retain_module_exec(code)
    return int(stream.cuda_stream)
