"""JAX. An entry is the file of one executable."""

from __future__ import annotations

import os
import threading
from typing import Any

from . import Cache, wraps

OLDEST = "jax.version", (0, 7)

cache = Cache("JAX")


class _Request(threading.local):
    """What this thread's call of `compile_or_get_cached` has done so far."""

    entry = ""
    is_compiled = False


_request = _Request()


def serve_executables(module: Any) -> None:
    if not cache.folder:
        return
    job = module.distributed.global_state
    chosen_folder = module.config.compilation_cache_dir

    def is_cache_ours() -> bool:
        return bool(chosen_folder.value) and cache.is_at(chosen_folder.value)

    @wraps(module.compilation_cache, "get_executable_and_time")
    def find_executable(original: Any, key: str, *arguments: Any, **keywords: Any) -> Any:
        _request.entry = entry = f"{key}-cache"
        if not cache.restore(entry) and not os.path.exists(os.path.join(cache.folder, entry)):
            # The processes of one job compile together, so none of them may wait for another.
            (cache.claim if job.num_processes == 1 else cache.fetch)(entry)
        return original(key, *arguments, **keywords)

    @wraps(module, "backend_compile_and_load")
    def compile_program(original: Any, backend: Any, program: Any, *more: Any, **named: Any) -> Any:
        cache.refuse_if_strict(_name_of(program))
        _request.is_compiled = True
        return original(backend, program, *more, **named)

    @wraps(module, "compile_or_get_cached")
    def answer(original: Any, backend: Any, program: Any, *more: Any, **named: Any) -> Any:
        if not is_cache_ours():
            cache.report_other_folder(chosen_folder.value)
            return original(backend, program, *more, **named)

        name = _name_of(program)
        _request.entry, _request.is_compiled = "", False
        try:
            executable = original(backend, program, *more, **named)
            if _request.is_compiled and job.process_id == 0:  # The others write nothing.
                _account_for(name)
            return executable
        finally:
            cache.release(_request.entry)

    cache.promise_to_ask()


def _name_of(program: Any) -> str:
    return str(program.operation.attributes["sym_name"]).strip('"')


def _account_for(name: str) -> None:
    if os.path.isfile(os.path.join(cache.folder, _request.entry)):
        cache.share(_request.entry)
    else:
        cache.report_unseen(
            f"it did not cache {name}. The application may have switched that off or limited it, "
            "or the program has host callbacks"
        )
