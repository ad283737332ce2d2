"""The GoogleTests of the runtime, and the example in C, built for Arm."""

import re

import pytest


def passed(done):
    return int(re.search(r"\[  PASSED  \] (\d+) test", done.stdout)[1])


@pytest.mark.parametrize("instruction_set", ["neon", "baseline"])
def test_the_runtime(run_on_arm, arm_build, is_whole_run, instruction_set):
    chosen = "*" if is_whole_run else "Launch.*/cpu:Processor.*"
    done = run_on_arm(
        arm_build / "tests/runtime_tests",
        f"--gtest_filter={chosen}",
        env={"KERNELPACK_CPU_ISA": instruction_set},
    )
    assert passed(done) > 10


def test_the_runtime_with_the_large_pages_of_grace(run_on_arm, arm_build, whole_run_only):
    done = run_on_arm(arm_build / "tests/runtime_tests", env={"QEMU_PAGESIZE": 65536})
    assert passed(done) > 10


def test_the_c_library(run_on_arm, arm_build, whole_run_only):
    folder = arm_build / "examples/c"
    assert run_on_arm(folder / "saxpy_in_c", folder / "saxpy.kpk").stdout == "y[999] = 2997\n"


def test_the_cuda_back_end_on_the_fake_driver(run_on_arm, arm_build, whole_run_only):
    assert passed(run_on_arm(arm_build / "tests/driver_tests")) > 10
