"""This process's part in `kernelpack record` or `run`, once it has imported Warp.

The launcher and the application talk through the folder `warp` of their session:

    from the launcher     package       a link to its Python package
                          output        the pack that is being recorded
                          targets       what `--target` says
                          keep_source   is there with `--keep-source`
                          needed        is there if the pack that is replayed has Warp's modules
    from the application  interpreter   its Python, and in `path` its sys.path
                          drafts/       a kernel's generated source in each file
                          loaded/       the endings of the folders that it has in Warp's cache
                          spared/       those of them that must be kept
                          called/       the digests of the Warp functions that Python called
                          trouble       why it could not take part
    from the build        modules.kpk, and the lists `built` and `problems`
"""

from __future__ import annotations

import functools
import glob
import os

from kernelpack import _core


def folder() -> str | None:
    session = os.environ.get("KERNELPACK_SESSION")
    return os.path.join(session, "warp") if session else None


def is_being_recorded(pack: str | os.PathLike[str]) -> bool:
    output = os.path.join(folder() or "", "output")
    if folder() is None or not os.path.exists(output):
        return False
    with open(output, "rb") as file:
        return os.path.realpath(os.fsdecode(file.read())) == os.path.realpath(pack)


@functools.cache  # Both the launcher and `kernelpack.replay` may lead here.
def join() -> None:
    pack = os.environ.get("KERNELPACK_REPLAY")
    if pack is None:
        from kernelpack.warp._recording import Recording

        Recording(folder() or "").start()
        return

    from kernelpack.warp._serving import server

    key = os.environ.get("KERNELPACK_REPLAY_KEY")
    server.report_miss = _core.add_session_note
    server.is_strict = "KERNELPACK_SESSION_STRICT" in os.environ
    cached = glob.glob("caches/Warp/*/wp_*", root_dir=os.environ["KERNELPACK_SESSION"])
    server.cached_modules = {name.rpartition("_")[2] for name in cached}
    # What the recorded program loaded and never launched is not in the pack.
    server.defers_every_module = server.add(
        _core.Pack(pack, key=_core.PublicKey(key) if key else None)
    )
