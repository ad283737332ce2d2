"""Triton. An entry is the folder that it makes for a key: a kernel, a tuning or a helper."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import threading
from collections.abc import Callable
from typing import Any

from . import IS_REPLAY, SESSION, Cache, wraps

OLDEST = "triton", (3, 4)

cache = Cache("Triton")
_TUNING = ".autotune.json"
_thread = threading.local()


def _is_ours(manager: Any) -> bool:
    return cache.is_at(os.path.dirname(manager.cache_dir))


def serve_files(module: Any) -> None:
    if not cache.folder:
        return

    @wraps(module.FileCacheManager, "get_group")
    def find_kernel(original: Any, manager: Any, filename: str) -> Any:
        if not _is_ours(manager):
            cache.report_other_folder(os.path.dirname(manager.cache_dir))
            return original(manager, filename)

        cache.restore(manager.key)
        if group := original(manager, filename):
            return group
        cache.refuse_if_strict(filename.removesuffix(".json"))
        _thread.claimed = manager.key
        return original(manager, filename) if cache.claim(manager.key) else None

    @wraps(module.FileCacheManager, "get_file")
    def find_file(original: Any, manager: Any, filename: str) -> Any:
        # Nobody waits for another's tuning, as the ranks may have to run a kernel together.
        if _is_ours(manager) and not cache.restore(manager.key) and filename.endswith(_TUNING):
            cache.fetch(manager.key)
        return original(manager, filename)

    @wraps(module.FileCacheManager, "put")
    def keep_file(
        original: Any, manager: Any, data: Any, filename: str, *more: Any, **named: Any
    ) -> Any:
        path = original(manager, data, filename, *more, **named)
        if _is_ours(manager) and (filename.startswith("__grp__") or filename.endswith(_TUNING)):
            cache.share(manager.key)
        return path

    cache.promise_to_ask()


def _keep_libdevice(path: str | None) -> None:
    """A kernel's key has its digest, so a replay needs the one that Triton was given."""
    if path and not IS_REPLAY:
        with contextlib.suppress(FileExistsError):
            os.symlink(os.path.abspath(path), os.path.join(SESSION, "loaded/libdevice.10.bc"))


def watch_compiles(module: Any) -> None:
    if not cache.folder:
        return
    knobs = module.knobs

    @wraps(module, "compile")
    def compile_kernel(original: Any, *arguments: Any, **keywords: Any) -> Any:
        manager = knobs.cache.manager_class
        if manager is not None and "FileCacheManager" not in [
            kind.__name__ for kind in manager.mro()
        ]:
            cache.report_unseen(f"it has a cache manager of its own, {manager.__name__}")
        _keep_libdevice(getattr(knobs.nvidia, "libdevice_path", None))
        try:
            return original(*arguments, **keywords)
        finally:
            if claimed := vars(_thread).pop("claimed", None):
                cache.release(claimed)


def _tune_by_position(tuner: Any, key: Any, configs: list[Any], tune: Callable[[], None]) -> bool:
    """Keeps the tunings that Triton does not: with a `pre_hook`, or with nothing in the key."""
    from triton.runtime import JITFunction, driver
    from triton.runtime.cache import get_cache_manager, triton_key

    kernel = tuner.fn
    while not isinstance(kernel, JITFunction):
        kernel = kernel.fn
    subject = [triton_key(), driver.active.get_current_target(), kernel.cache_key, key, *configs]
    manager = get_cache_manager(hashlib.sha256("\n".join(map(str, subject)).encode()).hexdigest())
    filename = kernel.__name__[:150] + _TUNING

    path = manager.get_file(filename)
    if path is None:
        tune()
        manager.put(json.dumps([tuner.configs_timings[each] for each in configs]), filename)
        return False
    with open(path) as file:
        tuner.configs_timings = dict(zip(configs, json.load(file), strict=True))
    tuner.cache[key] = min(configs, key=tuner.configs_timings.get)
    return True


def keep_tunings(module: Any) -> None:
    if not cache.folder:
        return

    @wraps(module.Autotuner, "check_disk_cache")
    def find_tuning(original: Any, tuner: Any, key: Any, configs: list[Any], measure: Any) -> Any:
        def tune() -> None:
            cache.refuse_if_strict(f"tuning of {tuner.base_fn.__name__}")
            measure()

        if not key or any(config.pre_hook for config in configs):
            return _tune_by_position(tuner, key, configs, tune)
        return original(tuner, key, configs, tune)
