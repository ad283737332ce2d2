"""The tools, libraries and Pythons that a release is built with, installed from conda-forge.

conda-forge builds against an old glibc and has static archives, so the machine's own compiler and
libraries have no part in a release.
"""

import asyncio
import platform
import shutil
import subprocess
from pathlib import Path

import rattler

REPOSITORY = Path(__file__).resolve().parents[1]
WORK = REPOSITORY / "build-wheel"

MACHINE = platform.machine()
SUBDIR = str(rattler.Subdir.current())
GLIBC = "2.28"

TOOLS = [
    *(f"{name} 19.1.7.*" for name in ("clangdev", "lld", "llvmdev")),
    "ccache",
    "cmake 3.31.*",
    "flatbuffers 2.0.8.*",
    "ninja",
    f"sysroot_{SUBDIR} {GLIBC}.*",
    # The static libraries of a release link with this GCC's C++ library, or any later one.
    f"gxx_impl_{SUBDIR} 12.*",
]

# Without their dependencies, which are shared libraries. The versions are near to Debian 12's.
LIBRARIES = [
    "boost-cpp 1.70.*",  # The last that has static archives.
    "dlpack 0.8.*",
    "fmt 9.1.*",
    "libcurl 8.5.*",
    "libffi 3.4.*",
    "libopenblas 0.3.21.* pthreads*",
    "openblas 0.3.21.* pthreads*",
    "libsodium 1.0.18.*",
    "lz4-c 1.9.4.*",
    "lz4-c-static 1.9.4.*",
    "nlohmann_json 3.11.*",
    "zlib 1.3.*",
    "zstd 1.5.7.*",
    "zstd-static 1.5.7.*",
]


def conda_environment(name: str, packages: list[str], *, alone: bool = False) -> Path:
    """Installs `packages` unless they are there already. `alone` leaves out what they depend on."""
    prefix = WORK / "environments" / name
    record = prefix / "requested.txt"
    request = "\n".join(packages)
    if record.exists() and record.read_text() == request:
        return prefix

    print(f"Installing {name} from conda-forge", flush=True)
    shutil.rmtree(prefix, ignore_errors=True)
    asyncio.run(_install(prefix, packages, alone))
    record.write_text(request)
    return prefix


async def _solve(packages: list[str]) -> list[rattler.RepoDataRecord]:
    machine = rattler.VirtualPackage.detect()
    return list(await rattler.solve(["conda-forge"], packages, virtual_packages=machine))


async def _install(prefix: Path, packages: list[str], alone: bool) -> None:
    if alone:
        records = [
            record
            for package in packages
            for record in await _solve([package])
            if record.name.normalized == package.split()[0]
        ]
    else:
        records = await _solve(packages)
    await rattler.install(records, prefix, show_progress=False)


def python_environment(version: str, requirements: list[str]) -> Path:
    """A Python of that version that has `requirements`, from PyPI."""
    prefix = conda_environment(f"python{version}", [f"python {version}.*", "pip"])
    python = prefix / "bin/python"
    install = ["install", "--quiet", "--disable-pip-version-check", "--root-user-action=ignore"]
    subprocess.run(
        [python, "-m", "pip", *install, "--no-warn-script-location", *requirements], check=True
    )
    return python
