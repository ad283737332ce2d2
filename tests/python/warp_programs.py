"""Runs Warp programs in processes of their own, with or without the launcher."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
# The last release before its ABI changed, which `make test` installs.
OLDER_WARP = Path(sys.prefix, "older-warp")

# Runs a script as Python would, but ends the process if Warp compiles anything.
WITHOUT_COMPILERS = """
import os, runpy, sys
import warp._src.build as build
build.build_cpu = build.build_cuda = lambda *a, **k: sys.exit(f"Warp compiled {a[:2]}")
del sys.argv[0]
sys.path.insert(0, os.path.dirname(sys.argv[0]))
if packs := os.environ.get("USE"):
    import kernelpack as kp
    for pack in packs.split(os.pathsep):
        kp.warp.use(pack)
runpy.run_path(sys.argv[0], run_name="__main__")
"""

# What most of the programs are made of.
START = """
import sys
import warp as wp
wp.set_module_options({"enable_backward": False})
"""

ADD = """
@wp.kernel
def add(x: wp.array(dtype=float)):
    x[wp.tid()] += AMOUNT
"""

SHOW = """
def show(*kernels):
    x = wp.zeros(1, device="cpu")
    for kernel in kernels:
        wp.launch(kernel, 1, [x], device="cpu")
    print("RESULTS", x.numpy().tolist())
"""

ADDING_SCRIPT = f"{START}AMOUNT = float(sys.argv[1]){ADD}{SHOW}show(add)"

# For the fixture `programs`.
each_release = pytest.mark.parametrize("programs", ["newest", "older"], indirect=True)


class Programs:
    """The commands of one test, in one folder, with the "newest" or the "older" Warp."""

    def __init__(self, kernelpack, build_folder, folder, release="newest"):
        if release == "older" and not OLDER_WARP.is_dir():
            pytest.skip(f"needs warp-lang 1.13 in {OLDER_WARP}")
        path = [build_folder / "python", *([OLDER_WARP] if release == "older" else [])]
        self.folder = folder
        self._kernelpack = kernelpack
        self._environment = {
            "PYTHONPATH": os.pathsep.join(map(str, path)),
            "PYTHONDONTWRITEBYTECODE": "1",
            "WARP_CACHE_PATH": str(folder / "warp cache"),
        }

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def kernelpack(self, *words, status=0, **variables):
        variables = self._environment | variables
        return self._kernelpack(*words, status=status, env=variables, cwd=self.folder)

    def record(self, pack, *command, flags=(), **options):
        return self.kernelpack(
            "record", "-o", pack, *flags, "--", sys.executable, *command, **options
        )

    def replay(self, pack, *command, may_compile=False, **options):
        guard = [] if may_compile else ["-c", WITHOUT_COMPILERS]
        return self.kernelpack("run", pack, "--", sys.executable, *guard, *command, **options)

    def use(self, pack, *command, **options):
        return self.python("-c", WITHOUT_COMPILERS, *command, USE=pack, **options)

    def python(self, *command, status=0, **variables):
        variables = os.environ | self._environment | {k: str(v) for k, v in variables.items()}
        done = subprocess.run(
            [sys.executable, *map(str, command)],
            cwd=self.folder,
            env=variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done


def results(done):
    """What a program printed after RESULTS."""
    return json.loads(done.stdout.rpartition("RESULTS ")[2].splitlines()[0])
