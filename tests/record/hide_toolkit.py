"""Runs a command as if only the driver were installed.

    python hide_toolkit.py [--host] [--move FOLDER PLACE] COMMAND...

`--host` hides the host's compilers and linker too. `--move` makes FOLDER, such as a Python
environment, appear at PLACE instead.

It works in a mount namespace of its own, so no other process sees a change. Where the system allows
none it exits with status 77.
"""

import argparse
import ctypes
import os
import re
import site
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

UNAVAILABLE = 77
HIDDEN_IN_ROOT = ["bin", "include", "nvvm", "targets/*/include"]
HIDDEN_LIBRARIES = ["libnvrtc*", "libnvvm*", "libnvJitLink*", "libcudadevrt.a"]
HOST_PROGRAM = re.compile(r"(.*-linux-gnu-)?(gcc|g\+\+|cc|c\+\+|clang|clang\+\+|ld|as)([-.].*)?")

NEW_MOUNTS, NEW_USER = 0x20000, 0x10000000
BIND, RECURSIVE, PRIVATE, DETACH = 0x1000, 0x4000, 0x40000, 2

libc = ctypes.CDLL(None, use_errno=True)


def mount(source, target, kind=None, flags=0):
    if libc.mount(os.fsencode(source), os.fsencode(target), kind, flags, None) != 0:
        raise OSError(ctypes.get_errno(), f"cannot mount on {target}")


def enter_own_namespace():
    if libc.unshare(NEW_MOUNTS) != 0:
        user, group = os.getuid(), os.getgid()
        if libc.unshare(NEW_USER | NEW_MOUNTS) != 0:
            raise OSError(ctypes.get_errno(), "cannot make a namespace")
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    mount("none", "/", flags=RECURSIVE | PRIVATE)


def toolkit_roots():
    roots = list(Path("/usr/local").glob("cuda*"))
    roots += [Path(os.environ[name]) for name in ("CUDA_HOME", "CUDA_PATH") if name in os.environ]
    for packages in site.getsitepackages():
        roots += Path(packages).glob("nvidia/*")
    return {root.resolve() for root in roots if root.is_dir()}


def files_to_hide(with_host):
    """The names to hide, by folder."""
    paths = []
    for root in toolkit_roots():
        paths += [path for pattern in HIDDEN_IN_ROOT for path in root.glob(pattern)]
        for folder in [*root.glob("lib*"), *root.glob("targets/*/lib")]:
            paths += [
                path
                for path in folder.glob("lib*")
                if any(fnmatch(path.name, pattern) for pattern in HIDDEN_LIBRARIES)
            ]
    for folder in os.get_exec_path() if with_host else []:
        paths += [path for path in Path(folder).glob("*") if HOST_PROGRAM.fullmatch(path.name)]
    names = {}
    for path in paths:
        names.setdefault(path.parent.resolve(), set()).add(path.name)
    return names


def hide(folder, names):
    """Covers `folder` with one that has all its entries but `names`."""
    original = tempfile.mkdtemp()
    mount(folder, original, flags=BIND | RECURSIVE)
    mount("tmpfs", folder, b"tmpfs")
    for entry in Path(original).iterdir():
        copy = folder / entry.name
        if entry.name in names:
            continue
        if entry.is_symlink():
            copy.symlink_to(os.readlink(entry))
            continue
        if entry.is_dir():
            copy.mkdir()
        else:
            copy.touch()
        mount(entry, copy, flags=BIND | RECURSIVE)
    libc.umount2(os.fsencode(original), DETACH)
    os.rmdir(original)


def move(folder, place):
    os.makedirs(place, exist_ok=True)
    mount(folder, place, flags=BIND | RECURSIVE)
    mount("tmpfs", folder, b"tmpfs")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", action="store_true")
    parser.add_argument("--move", nargs=2)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()

    try:
        enter_own_namespace()
    except OSError as error:
        print(error, file=sys.stderr)
        sys.exit(UNAVAILABLE)
    for folder, names in sorted(files_to_hide(arguments.host).items()):
        if folder.is_dir():
            hide(folder, names)
    if arguments.move:
        move(*arguments.move)
    for name in ("CUDA_HOME", "CUDA_PATH"):
        os.environ.pop(name, None)
    os.environ["CC"] = "/no/compiler"
    os.execvp(arguments.command[0], arguments.command)


if __name__ == "__main__":
    main()
