"""The peers that come from conda-forge: ISPC, Intel's OpenCL runtime and PoCL.

Each has an environment of its own, since in a common one they hold each other to older versions.
"""

import ctypes
import hashlib
import shutil
import subprocess
from functools import cache
from pathlib import Path

from folders import PEERS

PACKAGES = {"ispc": "ispc", "intel": "intel-opencl-rt", "pocl": "pocl-cpu"}
INSTALLERS = ["micromamba", "mamba", "conda"]


def prefix(peer: str) -> Path:
    return PEERS / PACKAGES[peer]


def version(peer: str) -> str | None:
    records = prefix(peer).glob(f"conda-meta/{PACKAGES[peer]}-[0-9]*.json")
    return next((record.name.split("-")[-2] for record in records), None)


@cache
def available(peer: str) -> bool:
    """Installs it if it is missing, and there is a program to do that."""
    if version(peer):
        return True
    installer = next(filter(None, map(shutil.which, INSTALLERS)), None)
    if installer is None:
        print(f"{PACKAGES[peer]} is left out: none of {', '.join(INSTALLERS)} is on the PATH.")
        return False

    create = [installer, "create", "--yes", "--quiet", "--prefix", str(prefix(peer))]
    subprocess.run(
        [*create, "--override-channels", "-c", "conda-forge", PACKAGES[peer]], check=True
    )
    return True


def load_cpp_library() -> None:
    """Intel's runtime needs a newer one than the system's, which NumPy would load first."""
    if available("intel"):
        ctypes.CDLL(str(prefix("intel") / "lib/libstdc++.so.6"))


@cache
def processor_fact(name: str) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next(line.partition(": ")[2] for line in lines if line.startswith(name))


def kept_file(suffix: str, *inputs: object) -> Path:
    """Where to keep what a peer builds from these inputs, for this processor."""
    identity = repr((inputs, processor_fact("flags")))
    folder = PEERS / "built"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / (hashlib.sha256(identity.encode()).hexdigest()[:16] + suffix)
