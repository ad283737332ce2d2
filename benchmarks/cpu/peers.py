"""The peers that come from conda-forge: ISPC, Intel's OpenCL runtime and PoCL."""

import hashlib
import shutil
import subprocess
from functools import cache
from pathlib import Path

from folders import KEPT, PEERS

PACKAGES = ["ispc", "intel-opencl-rt", "pocl-cpu", "ocl-icd"]
INSTALLERS = ["micromamba", "mamba", "conda"]


def version(package: str) -> str | None:
    records = PEERS.glob(f"conda-meta/{package}-[0-9]*.json")
    return next((record.name.split("-")[-2] for record in records), None)


@cache
def installed() -> bool:
    """Installs them if they are missing, and there is a program to do it."""
    if all(map(version, PACKAGES)):
        return True
    installer = next(filter(None, map(shutil.which, INSTALLERS)), None)
    if installer is None:
        print(f"ISPC and OpenCL are left out: none of {', '.join(INSTALLERS)} is on the PATH.")
        return False

    verb = "install" if (PEERS / "conda-meta").exists() else "create"
    options = ["--yes", "--quiet", "--prefix", PEERS, "--override-channels", "-c", "conda-forge"]
    subprocess.run([installer, verb, *options, *PACKAGES], check=True)
    return True


@cache
def processor_flags() -> list[str]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next(line for line in lines if line.startswith("flags")).split()


def kept_file(suffix: str, *inputs: object) -> Path:
    """Where to keep what a peer builds from these inputs, for this processor."""
    identity = repr((inputs, processor_flags(), [version(package) for package in PACKAGES]))
    folder = KEPT / "built"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / (hashlib.sha256(identity.encode()).hexdigest()[:16] + suffix)
