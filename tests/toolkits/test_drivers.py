"""Choosing an image and a device when the driver refuses some code."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
CHOOSE = """
import kernelpack as kp
pack = kp.Pack("k.kpk")
device = kp.Device.best(pack)
print(device, pack.module("k").image(device).target)
"""


@pytest.fixture
def choose(project, make_library, build_folder):
    """Gives what a process with that driver prints, or its error."""
    source = (HERE / "old_driver.c").read_text()
    wanted = (HERE.parents[1] / "src/runtime/cuda/driver.hpp").read_text()
    others = [
        name for name in re.findall(r'library\["(\w+)"\]', wanted) if name + "(" not in source
    ]
    stubs = project.write("stubs.c", "".join(f"int {name}() {{ return 0; }}\n" for name in others))
    make_library(project.folder / "lib/libcuda.so.1", HERE / "old_driver.c", stubs)

    def run(targets, cubin, ptx):
        project.build("__global__ void k(int* out) {}", target=targets)
        variables = {
            "LD_LIBRARY_PATH": str(project.folder / "lib"),
            "PYTHONPATH": str(build_folder / "python"),
            "CUBIN_RESULT": str(cubin),
            "PTX_RESULT": str(ptx),
        }
        done = subprocess.run(
            [sys.executable, "-c", CHOOSE],
            cwd=project.folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        return (done.stdout or done.stderr).strip()

    return run


@pytest.mark.parametrize(
    ("cubin", "ptx", "choice"),
    [
        (0, 0, "cuda:0 sm_90"),
        (200, 0, "cuda:0 compute_80"),
        (227, 0, "cuda:0 compute_80"),
        (300, 0, "cuda:0 compute_80"),
        (300, 222, "cpu cpu"),
    ],
)
def test_the_best_is_what_loads(choose, cubin, ptx, choice):
    assert choose("sm_90,compute_80,cpu", cubin, ptx) == choice


def test_with_no_other_device_the_drivers_refusal_is_the_error(choose):
    assert "newer than this driver, which supports CUDA 12.2" in choose(
        "sm_90,compute_80", 200, 222
    )


def test_a_fault_of_the_device_is_not_taken_for_one_of_the_image(choose):
    assert "error 214" in choose("sm_90,compute_80,cpu", 214, 0)
