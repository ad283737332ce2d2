"""The whole installation as one relocatable file, for those who have no Python."""

import shutil
import tarfile
from pathlib import Path

from environments import MACHINE
from wheels import copy_notices

# cmake/LinkedLibraries.cmake takes these before the system's.
LINKED_LIBRARIES = ["lz4", "sodium", "zstd"]


def make_archive(installation: Path, libraries: Path, version: str) -> Path:
    # Only Python reads these. For C++, the arrays' packs are within their libraries.
    for extension in installation.glob("_core.*"):
        extension.unlink()
    shutil.rmtree(installation / "libexec/kernelpack/arrays")

    (installation / "lib/kernelpack").mkdir()
    for name in LINKED_LIBRARIES:
        shutil.copy(libraries / f"lib/lib{name}.a", installation / "lib/kernelpack")
    copy_notices(installation / "share/licenses/kernelpack")

    name = f"kernelpack-{version}-linux-{MACHINE}"
    file = installation.parent / f"{name}.tar.gz"
    with tarfile.open(file, "w:gz", compresslevel=6) as tar:
        tar.add(installation, name, filter=_without_owner)
    return file


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    member.mode &= 0o755
    return member
