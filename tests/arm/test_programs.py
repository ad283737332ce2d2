"""The GoogleTests of the runtime, and the example in C, built for Arm."""

import re

import pytest

# qemu 7.2 itself aborts when the child of a process that has threads starts one.
RUNTIME_TESTS = "*:-Devices.TheCpuWorksAfterFork"
FEW_RUNTIME_TESTS = "Launch.*/cpu:Processor.*:Textures.*/cpu"

SETTINGS = {
    "neon": {"KERNELPACK_CPU_ISA": "neon"},
    "baseline": {"KERNELPACK_CPU_ISA": "baseline"},
    "pages of 64 KiB": {"QEMU_PAGESIZE": 65536},
}


def passed(done):
    return int(re.search(r"\[  PASSED  \] (\d+) test", done.stdout)[1])


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_runtime(run_on_arm, arm_build, is_whole_run, setting):
    chosen = f"--gtest_filter={RUNTIME_TESTS if is_whole_run else FEW_RUNTIME_TESTS}"
    done = run_on_arm(arm_build / "tests/runtime_tests", chosen, env=SETTINGS[setting])
    assert passed(done) > 10


def test_the_c_library(run_on_arm, arm_build, whole_run_only):
    folder = arm_build / "examples/c"
    assert run_on_arm(folder / "saxpy_in_c", folder / "saxpy.kpk").stdout == "y[999] = 2997\n"


def test_the_cuda_back_end_on_the_fake_driver(run_on_arm, arm_build, whole_run_only):
    assert passed(run_on_arm(arm_build / "tests/driver_tests")) > 10
