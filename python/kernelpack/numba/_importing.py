"""Lets `@cuda.jit(signature)` run with no GPU, by keeping it from compiling a kernel."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
from collections.abc import Iterator
from typing import Any

from kernelpack._sitecustomize import when_imported
from kernelpack.numba._compiler import compiling_for
from kernelpack.numba._discovery import declare

_PACKAGE = "numba.cuda"

# A device function stays IR until a kernel is built, and that IR suits every GPU from this one on.
_OLDEST_CAPABILITY = (7, 5)


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """Within this, a kernel's `@cuda.jit` only notes its signatures, for `build_module`.

    Such a kernel still works afterwards: like one with no signature, it compiles when it is
    launched. Numba is not imported here, but only waited for.
    """
    with contextlib.ExitStack() as undo:
        undo.callback(when_imported(_PACKAGE, lambda: _replace_jit(sys.modules[_PACKAGE], undo)))
        yield


def _replace_jit(cuda: Any, undo: contextlib.ExitStack) -> None:
    # Numba's own, older target and the simulator build nothing here, so they are left alone.
    if getattr(cuda, "implementation", None) != "NVIDIA" or cuda.config.ENABLE_CUDASIM:
        return

    is_active = True
    jit = cuda.jit
    is_signature = sys.modules[f"{_PACKAGE}.core.sigutils"].is_signature

    @functools.wraps(jit)
    def deferring_jit(*arguments: Any, **keywords: Any) -> Any:
        options = dict(zip(inspect.signature(jit).parameters, arguments, strict=False), **keywords)
        given = options.pop("func_or_sig", None)
        signatures = [given] if is_signature(given) else given

        # After `from numba.cuda import jit` this outlives the context.
        if not is_active or not isinstance(signatures, list):
            return jit(*arguments, **keywords)

        def decorate(function: Any) -> Any:
            if options.get("device"):
                # Its signature converts what callers pass, so it has to stand.
                with compiling_for(_OLDEST_CAPABILITY):
                    return jit(given, **options)(function)

            dispatcher = jit(function, **options)
            declare(dispatcher, signatures)
            return dispatcher

        return decorate

    def restore() -> None:
        nonlocal is_active
        is_active = False
        cuda.jit = jit

    cuda.jit = deferring_jit
    undo.callback(restore)
