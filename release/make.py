"""Writes the portable wheels and the archive to dist/. `make wheel` runs this.

There is one build tree. Each Python builds an ordinary wheel from it, which compiles only the
extension again, and the CPU compiler's wheel and the archive are installed from what it then holds.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import archive
import tomli
import wheels
from environments import (
    LIBRARIES,
    REPOSITORY,
    TOOLS,
    WORK,
    conda_environment,
    python_environment,
)

# The last one's wheel is abi3, and serves every later Python.
PYTHONS = ["3.10", "3.11", "3.12"]
TREE = WORK / "tree"
DIST = REPOSITORY / "dist"

# These would lead the build to this machine's compilers, headers or libraries.
UNWANTED_VARIABLES = """
    CC CFLAGS CMAKE_ARGS CMAKE_PREFIX_PATH CPATH CPLUS_INCLUDE_PATH CPPFLAGS CXX CXXFLAGS
    C_INCLUDE_PATH KERNELPACK_HOME LDFLAGS LIBRARY_PATH PYTHONPATH
"""


def install_pythons() -> list[Path]:
    """Each has what pyproject.toml builds with, but the last one's CUDA serves them all."""
    project = tomli.loads((REPOSITORY / "pyproject.toml").read_text())
    everything = project["build-system"]["requires"]
    without_cuda = [name for name in everything if not name.startswith("cuda-toolkit")]
    return [
        python_environment(version, everything if version == PYTHONS[-1] else without_cuda)
        for version in PYTHONS
    ]


def set_variables(tools: Path, python_with_cuda: Path) -> None:
    for name in UNWANTED_VARIABLES.split():
        os.environ.pop(name, None)
    (toolkit,) = python_with_cuda.parents[1].glob(f"lib/python{PYTHONS[-1]}/*/nvidia/cu*")
    os.environ["KERNELPACK_CUDA_PATH"] = str(toolkit)
    os.environ["PATH"] = os.pathsep.join([str(tools / "bin"), os.environ["PATH"]])
    os.environ.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))


def build_wheel(python: Path, folder: Path) -> Path:
    """The package without the CPU compiler, tagged for this machine."""
    settings = {
        "build-dir": TREE,
        "cmake.define.CMAKE_TOOLCHAIN_FILE": REPOSITORY / "release/toolchain.cmake",
        "cmake.define.KERNELPACK_CPU_COMPILER": "ON",
        "cmake.define.KERNELPACK_PORTABLE": "ON",
        "install.components": "Unspecified",
    }
    command = ["-m", "pip", "wheel", "--verbose", "--no-build-isolation", "--no-deps"]
    options = [f"--config-settings={name}={value}" for name, value in settings.items()]
    subprocess.run([python, *command, *options, "--wheel-dir", folder, REPOSITORY], check=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def install(prefix: Path, *options: str) -> Path:
    command = ["cmake", "--install", str(TREE), "--strip", "--prefix", str(prefix), *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return prefix


def main() -> None:
    tools = conda_environment("tools", TOOLS)
    libraries = conda_environment("libraries", LIBRARIES, alone=True)
    pythons = install_pythons()
    set_variables(tools, pythons[-1])

    with tempfile.TemporaryDirectory(dir=WORK) as name:
        scratch = Path(name)
        built = [build_wheel(python, scratch / python.parents[1].name) for python in pythons]
        version = built[0].name.split("-")[1]

        files = [wheels.make_portable(wheel, version) for wheel in built]
        files.append(wheels.make_cpu_wheel(install(scratch / "cpu", "--component", "cpu"), version))
        for wheel in files:
            wheels.audit(wheel)
        files.append(archive.make_archive(install(scratch / "whole"), libraries, version))

        # What an earlier run left would be offered to pip too.
        DIST.mkdir(exist_ok=True)
        for older in DIST.glob("kernelpack[-_]*"):
            older.unlink()
        for file in files:
            print(f"{file.stat().st_size / 1e6:6.1f} MB  dist/{file.name}")
            shutil.move(file, DIST)


if __name__ == "__main__":
    main()
