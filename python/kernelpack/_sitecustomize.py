"""Brings kernelpack into an application's Python at the moment that it imports Warp.

`record` and `run` put a copy of this on PYTHONPATH as `sitecustomize`, so every Python that they
lead to runs it. It therefore imports next to nothing, and does without the package.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class _Watcher:
    """A finder that lets the others find a module, and acts once that has run."""

    def __init__(self, name: str, action: Callable[[], None]) -> None:
        self._name = name
        self._action = action

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name != self._name:
            return None
        # There may be two copies of this file, and so two classes of this name.
        others = (each for each in sys.meta_path if type(each).__name__ != type(self).__name__)
        found = (
            each.find_spec(name, path, target) for each in others if hasattr(each, "find_spec")
        )
        spec: Any = next(filter(None, found), None)
        if spec is None or spec.loader is None:
            return spec

        execute = spec.loader.exec_module

        def execute_and_act(module: Any) -> None:
            execute(module)
            if module.__name__ == name and self in sys.meta_path:  # A loader may serve many.
                self.stop()
                self._action()

        spec.loader.exec_module = execute_and_act
        return spec

    def stop(self) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)


def when_imported(name: str, action: Callable[[], None]) -> Callable[[], None]:
    """Gives a function that ends the wait."""
    watcher = _Watcher(name, action)
    if name in sys.modules:
        action()
    else:
        sys.meta_path.insert(0, watcher)
    return watcher.stop


def _import_package(session: str) -> None:
    """The application's own kernelpack if it has one, and otherwise the launcher's."""
    from importlib import util

    if "kernelpack" in sys.modules or util.find_spec("kernelpack"):
        return
    start = os.path.join(os.path.realpath(os.path.join(session, "warp", "package")), "__init__.py")
    spec: Any = util.spec_from_file_location("kernelpack", start)
    if os.path.exists(start):
        sys.modules["kernelpack"] = package = util.module_from_spec(spec)
        try:
            spec.loader.exec_module(package)
        except ImportError:
            del sys.modules["kernelpack"]
            raise


def _join_session(session: str) -> None:
    try:
        _import_package(session)
        from kernelpack.warp import _session

        _session.join()
    except Exception as error:
        # Without kernelpack, Warp's cache is still recorded and put back. That serves no stub.
        if os.path.exists(os.path.join(session, "warp", "needed")):
            raise
        if "KERNELPACK_REPLAY" not in os.environ:
            with open(os.path.join(session, "warp", "trouble"), "wb") as file:
                file.write(os.fsencode(f"{sys.executable}: {error}"))


def watch_for_warp() -> None:
    session = os.environ.get("KERNELPACK_SESSION")
    if session:
        when_imported("warp", lambda: _join_session(session))


def _give_way() -> None:
    """Runs the `sitecustomize` that this one hides."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


def _build_recorded(session: str) -> None:
    with open(os.path.join(session, "warp", "path"), "rb") as file:
        sys.path[:] = os.fsdecode(file.read()).split("\0")
    _import_package(session)
    from kernelpack.warp import _drafts

    _drafts.build_all(session)


if __name__ == "sitecustomize":
    watch_for_warp()
    _give_way()
elif __name__ == "__main__":
    _build_recorded(sys.argv[1])
