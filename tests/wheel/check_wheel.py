"""Installs the package as users do, into clean environments. `make test-wheel` runs this."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

PYTHON_TESTS = Path(__file__).parents[1] / "python"
REPOSITORY = PYTHON_TESTS.parents[1]

LAUNCH = """
import numpy as np, kernelpack as kp
y = np.ones(4, np.float32)
kp.Pack("app.kpk").kernel("saxpy")[1, 4](4, 2.0, y, y)
print(y[0] + float(kp.sum(kp.asarray(y, device="cpu"))))
"""


class Environment:
    def __init__(self, folder, requirement):
        self.folder = folder
        self.run(sys.executable, "-m", "venv", "venv")
        self.run("pip", "install", requirement)

    def run(self, program, *words, status=0, **variables):
        inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(
            [self.folder / "venv/bin" / program, *words],
            cwd=self.folder,
            env=inherited | variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, REPOSITORY]
    subprocess.run(command, check=True)
    (file,) = folder.glob("kernelpack-*.whl")
    return file


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory, wheel):
    return Environment(tmp_path_factory.mktemp("from wheel"), wheel)


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("from git"), f"git+{REPOSITORY.as_uri()}")


def test_the_wheel_is_small_and_whole(wheel):
    print(f"{wheel.name}: {wheel.stat().st_size / 1e6:.1f} MB")
    assert wheel.stat().st_size < 15e6
    names = zipfile.ZipFile(wheel).namelist()
    assert {"kernelpack/_core.pyi", "kernelpack/py.typed"} <= set(names)
    assert any(name.endswith("THIRD_PARTY_NOTICES.md") for name in names)
    assert not any(name.endswith(".a") for name in names)


@pytest.mark.parametrize("origin", ["from_wheel", "from_git"])
def test_it_builds_and_runs_a_pack(request, origin):
    environment = request.getfixturevalue(origin)
    source = PYTHON_TESTS / "kernels/basics.cu"
    environment.run("kernelpack", "build", source, "-o", "app.kpk", "--target", "cpu")
    assert environment.run("python", "-c", LAUNCH).strip() == "15.0"


def test_missing_compilers_give_install_lines(from_wheel):
    words = ["kernelpack", "build", "-o", "no.kpk", "--target", "sm_90"]
    hidden = {"KERNELPACK_CUDA_PATH": "/nonexistent"}
    assert "pip install" in from_wheel.run(
        *words, PYTHON_TESTS / "kernels/basics.cu", status=1, **hidden
    )
    assert "kernelpack[warp]" in from_wheel.run(
        *words, PYTHON_TESTS / "kernels/warp_sim.py", status=1
    )


def test_the_extra_brings_a_compiler_that_a_bundle_does_without(from_wheel, wheel):
    from_wheel.run("pip", "install", f"{wheel}[cuda]", "pyinstaller")
    (toolkit,) = from_wheel.folder.glob("venv/lib/*/site-packages/nvidia/cu13")
    assert str(toolkit) in from_wheel.run("kernelpack", "doctor", KERNELPACK_CUDA_PATH=str(toolkit))

    client = [PYTHON_TESTS / "nvrtc_client.py", toolkit / "lib/libnvrtc.so.13"]
    python = from_wheel.folder / "venv/bin/python"
    digest = from_wheel.run("python", *client).split()[0]
    from_wheel.run("kernelpack", "record", "-o", "client.kpk", "--", python, *client)
    from_wheel.run("pyinstaller", "--onefile", "--exclude-module", "numpy", client[0])
    bundle = from_wheel.folder / "dist/nvrtc_client"
    assert from_wheel.run(bundle, "libnvrtc.so.13", "client.kpk").split() == [digest, "replayed"]
