"""What an application's Python needs for `record` and `run` to serve a framework's own cache.

Each module here wraps a few of one framework's private functions, so that the framework asks for an
entry before it looks for it, and tells of what it compiles. `_sitecustomize.py` loads them from a
copy beside the stand-ins, so they do without the rest of the package.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import Any

SESSION = os.environ.get("KERNELPACK_SESSION", "")
IS_REPLAY = "KERNELPACK_REPLAY" in os.environ
FALLS_BACK = os.environ.get("KERNELPACK_FALLBACK", "0") != "0"
IS_STRICT = "KERNELPACK_SESSION_STRICT" in os.environ


class MissError(RuntimeError):
    """Under `run --strict`, the pack lacks what a framework was about to compile or tune."""


@functools.cache
def _engine_entry() -> Any:
    import ctypes

    engine = ctypes.CDLL(os.path.join(SESSION, "toolkit/lib64/libkernelpack_engine.so"))
    engine.kernelpack_engine_cache.restype = ctypes.c_bool
    return engine.kernelpack_engine_cache


class Cache:
    """A framework's cache in the session. An entry is named by its path from `folder`."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.folder = ""
        """Empty if the session leaves the framework alone."""
        self._sought: dict[str, bool] = {}

        told = os.path.join(SESSION, "adapters", title)
        if SESSION and os.path.exists(told):
            with open(told, "rb") as file:
                self.folder = os.fsdecode(file.read())

    def _ask(self, action: str, subject: str) -> bool:
        return bool(_engine_entry()(action.encode(), self.title.encode(), os.fsencode(subject)))

    def promise_to_ask(self) -> None:
        """Tells a recording that its replays may wait to restore each entry until it is sought."""
        if not IS_REPLAY:
            self._ask("promise", "")

    def restore(self, entry: str) -> bool:
        """From the pack. With no `entry`, all that it has."""
        if entry not in self._sought:
            self._sought[entry] = IS_REPLAY and self._ask("restore", entry)
        return self._sought[entry]

    def fetch(self, entry: str) -> bool:
        """From the shared store."""
        return FALLS_BACK and self._ask("fetch", entry)

    def claim(self, entry: str) -> bool:
        """Like `fetch`. If the store lacks it, other ranks wait for this thread to `release` it."""
        return FALLS_BACK and self._ask("claim", entry)

    def release(self, entry: str) -> None:
        if FALLS_BACK:
            self._ask("release", entry)

    def share(self, entry: str) -> None:
        if FALLS_BACK:
            self._ask("share", entry)

    def note(self, message: str) -> None:
        """For the launcher's summary."""
        self._ask("note", message)

    def refuse_if_strict(self, work: str) -> None:
        if IS_STRICT:
            message = f"{os.environ.get('KERNELPACK_REPLAY')} has no {work} for {self.title}."
            self.note(message)
            raise MissError(f"kernelpack: {message} Add it with `kernelpack record --append`.")

    def report_unseen(self, reason: str) -> None:
        message = f"{self.title} compiled unseen, because {reason}."
        self.note(message)
        if IS_STRICT:
            raise MissError(f"kernelpack: {message}")

    def is_at(self, folder: str | os.PathLike[str]) -> bool:
        return folder == self.folder or os.path.realpath(folder) == self.folder

    def report_other_folder(self, folder: object) -> None:
        self.report_unseen(
            f"the application moved its cache to {folder}. Leave a folder that the environment "
            "names as it is"
        )


def wraps(owner: Any, name: str) -> Callable[[Callable[..., Any]], None]:
    """Puts a function in the place of a module's or a class's. It gets the original first."""
    original = vars(owner)[name]
    is_bound_specially = isinstance(original, (staticmethod, classmethod))
    function = original.__func__ if is_bound_specially else original

    def install(wrapper: Callable[..., Any]) -> None:
        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            return wrapper(function, *arguments, **keywords)

        setattr(owner, name, type(original)(call) if is_bound_specially else call)

    return install


def adapt(title: str, step: str, module: Any) -> None:
    """Takes a step of a framework's adapter, now that `module` has been imported.

    Its OLDEST names the module that has the framework's version, and the first version that fits.
    """
    from importlib import import_module

    adapter = import_module(f".{title.lower()}", __name__)
    versioned, oldest = adapter.OLDEST
    if tuple(map(int, import_module(versioned).__version__.split(".")[:2])) < oldest:
        return

    try:
        getattr(adapter, step)(module)
    except (AttributeError, KeyError, ImportError) as error:
        # The cache then serves as it does with no adapter.
        if adapter.cache.folder:
            adapter.cache.restore("")
            adapter.cache.note(
                f"This version of {title} does not fit kernelpack ({module.__name__}: {error!r}), "
                "so it may compile unseen."
            )


def report_stranger(title: str) -> None:
    """For a framework with a compiler of its own, and no adapter."""
    if not IS_REPLAY:
        Cache(title).note(f"{title} was imported. What its own compiler makes is not recorded.")
