"""Fixtures that run what scripts/build-arm-tests has built, under qemu-user."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from project import Project

PROJECT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("KERNELPACK_ARM_BUILD_DIR", PROJECT / "build-arm-test")).resolve()
ROOT = PROJECT / "build-arm/root"
IS_WHOLE_RUN = os.environ.get("KERNELPACK_ARM_TESTS") == "all"


def require(is_there, what):
    """In `make test-arm` nothing may be missing."""
    if not is_there:
        (pytest.fail if IS_WHOLE_RUN else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def is_whole_run():
    """Whether this is `make test-arm`, and not the few tests that `make test` has time for."""
    return IS_WHOLE_RUN


@pytest.fixture(scope="session")
def whole_run_only():
    if not IS_WHOLE_RUN:
        pytest.skip("runs in make test-arm")


@pytest.fixture(scope="session")
def arm_build():
    require(shutil.which("qemu-aarch64"), "qemu-user")
    require((BUILD / "bin/kernelpack").exists(), "scripts/build-arm-tests")
    return BUILD


@pytest.fixture(scope="session")
def arm_root(arm_build):
    return ROOT


@pytest.fixture(scope="session")
def arm_toolkit(arm_build, whole_run_only):
    """The root of NVIDIA's wheels for Arm."""
    root = arm_build / "wheels/nvidia/cu13"
    require(root.is_dir(), "scripts/build-arm-tests all")
    return root


@pytest.fixture(scope="session")
def run_on_arm(arm_root, tmp_path_factory):
    """Runs a program, and checks that it exits with `status` unless that is None.

    Linux may have no handler for Arm's programs. So one that starts others needs `spawns`, with
    which PRoot puts qemu before each of them. PRoot now and then fails to start one, so only the
    whole run has such tests.
    """
    status_file = tmp_path_factory.mktemp("proot") / "status"

    def run(*words, status=0, env=None, spawns=False, **options):
        emulator = ["qemu-aarch64"]
        if spawns:
            require(IS_WHOLE_RUN, "make test-arm")
            require(shutil.which("proot"), "proot")
            # PRoot's own status is that of whichever process ends last.
            status_file.unlink(missing_ok=True)
            emulator = ["proot", "-q", *emulator, "/bin/sh", "-c", '"$@"; echo $? >"$0"']
            emulator.append(status_file)

        variables = {**os.environ, "QEMU_LD_PREFIX": arm_root, **(env or {})}
        done = subprocess.run(
            [*emulator, *map(str, words)],
            capture_output=True,
            text=True,
            errors="replace",
            env={name: str(value) for name, value in variables.items()},
            timeout=600,
            **options,
        )
        if spawns:
            done.returncode = int(status_file.read_text())
        assert status in (None, done.returncode), (
            f"exit status {done.returncode}:\n{done.stdout[-4000:]}{done.stderr}"
        )
        return done

    return run


@pytest.fixture(scope="session")
def arm_kernelpack(arm_build, run_on_arm):
    """Like `kernelpack`, but it is the command for Arm."""

    def run(*words, **options):
        spawns = str(words[0]) in ("build", "compile", "link", "record", "retarget", "run")
        return run_on_arm(arm_build / "bin/kernelpack", *words, spawns=spawns, **options)

    return run


@pytest.fixture
def on_arm(arm_kernelpack, project):
    """The same folder as `project`."""
    return Project(arm_kernelpack, project.folder)
