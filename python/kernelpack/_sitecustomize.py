"""Brings kernelpack into an application's Python at the moment that it imports a framework.

`record` and `run` put a copy of this on PYTHONPATH as `sitecustomize`, so every Python that they
lead to runs it. It therefore imports next to nothing, and does without the package.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

#: For each module: the framework, and the step of its adapter to take once the module has run.
_ADAPTER_STEPS = {
    "triton.runtime.cache": ("Triton", "serve_files"),
    "triton.runtime.autotuner": ("Triton", "keep_tunings"),
    "triton.compiler.compiler": ("Triton", "watch_compiles"),
    "torch._inductor.codecache": ("Inductor", "serve_graphs"),
    "torch._functorch._aot_autograd.autograd_cache": ("Inductor", "serve_autograd"),
    "torch._inductor.compile_fx": ("Inductor", "watch_compiles"),
    "torch._inductor.triton_bundler": ("Inductor", "serve_bundles"),
    "torch._inductor.runtime.triton_heuristics": ("Inductor", "keep_timings"),
    "torch._inductor.compile_worker.subproc_pool": ("Inductor", "join_workers"),
    "torch._inductor.runtime.compile_tasks": ("Inductor", "choose_tools"),
    "torch.utils.cpp_extension": ("Inductor", "rebuild_extensions"),
    "jax._src.compiler": ("JAX", "serve_executables"),
}

#: Those with a compiler of their own that cannot be recorded.
_STRANGERS = {"cutlass.cute": "The CuTe DSL", "drjit": "Dr.Jit", "taichi": "Taichi"}


class _Watcher:
    """A finder that lets the others find some modules, and acts once each has run."""

    def __init__(self, names: Iterable[str], action: Callable[[str], None]) -> None:
        self._names = set(names)
        self._action = action

    def start(self) -> None:
        sys.meta_path.insert(0, self)
        for name in self._names.intersection(sys.modules):
            self._act(name)

    def _act(self, name: str) -> None:
        self._names.remove(name)
        if not self._names:
            self.stop()
        self._action(name)

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name not in self._names:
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
            # A loader may serve many.
            if module.__name__ == name and name in self._names and self in sys.meta_path:
                self._act(name)

        spec.loader.exec_module = execute_and_act
        return spec

    def stop(self) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)


def when_imported(name: str, action: Callable[[], None]) -> Callable[[], None]:
    """Gives a function that ends the wait."""
    watcher = _Watcher([name], lambda _: action())
    watcher.start()
    return watcher.stop


def _import_from(name: str, folder: str) -> Any:
    from importlib import util

    start = os.path.join(os.path.realpath(folder), "__init__.py")
    spec: Any = util.spec_from_file_location(name, start)
    sys.modules[name] = package = util.module_from_spec(spec)
    try:
        spec.loader.exec_module(package)
    except ImportError:
        del sys.modules[name]
        raise
    return package


def _import_package(session: str) -> None:
    """The application's own kernelpack if it has one, and otherwise the launcher's."""
    from importlib import util

    if "kernelpack" in sys.modules or util.find_spec("kernelpack"):
        return
    folder = os.path.join(session, "warp", "package")
    if os.path.exists(folder):
        _import_from("kernelpack", folder)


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


def _adapt(session: str, module: str) -> None:
    name = "_kernelpack_adapters"
    folder = os.path.join(session, "kernelpack-python", "kernelpack-adapters")
    # An application may have an older Python than the package needs, or outlive the launcher.
    if sys.hexversion < 0x030A0000 or not os.path.exists(folder):
        return

    adapters = sys.modules.get(name) or _import_from(name, folder)
    if module in _STRANGERS:
        adapters.report_stranger(_STRANGERS[module])
    else:
        adapters.adapt(*_ADAPTER_STEPS[module], sys.modules[module])


def watch_for_frameworks() -> None:
    session = os.environ.get("KERNELPACK_SESSION")
    if session:
        when_imported("warp", lambda: _join_session(session))
        _Watcher([*_ADAPTER_STEPS, *_STRANGERS], lambda name: _adapt(session, name)).start()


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
    watch_for_frameworks()
    _give_way()
elif __name__ == "__main__":
    _build_recorded(sys.argv[1])
