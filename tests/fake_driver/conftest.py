"""Runs Python scripts against the fake driver, each in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from project import Project

KERNELS = """
extern "C" __global__ void k(int* a, int* b) {}
extern "C" __global__ void numbers(bool flag, short small, float real, double2 pair, int* out) {}
struct alignas(64) Map { char opaque[128]; };
struct Target { Map map; };
extern "C" __global__ void copy(const __grid_constant__ Map from, Target to) {}
"""


@pytest.fixture(scope="session")
def fake_library(build_folder):
    return build_folder / "tests/fake_driver/libcuda.so.1"


@pytest.fixture(scope="session")
def with_driver(fake_library, build_folder):
    """Gives the lines that a script prints, joined by "; ". It starts with scenery.py's names."""

    def run(script, folder, library=fake_library):
        folders = [build_folder / "python", Path(__file__).parent]
        done = subprocess.run(
            [sys.executable, "-u", "-c", f"from scenery import *\n{script}\nleave()", library],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))},
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
        return "; ".join(done.stdout.splitlines())

    return run


@pytest.fixture(scope="session")
def packs(kernelpack, tmp_path_factory):
    """A folder with k.kpk, which has only PTX, gpu.kpk, with a cubin too, and all.kpk."""
    project = Project(kernelpack, tmp_path_factory.mktemp("packs"))
    project.write("k.cu", KERNELS)
    for name, targets in [("k", ""), ("gpu", ",sm_90"), ("all", ",sm_90,cpu")]:
        project.run("build", "k.cu", "-o", f"{name}.kpk", "--target", "compute_80" + targets)
    return project.folder
