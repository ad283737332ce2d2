"""The one abi3 wheel, on more than one Python."""

import pytest
from environments import REPOSITORY
from roots import DIST, python_of
from venvs import Environment

PYTHON_TESTS = REPOSITORY / "tests/python"

# These need PyTorch and JAX, which take gigabytes, or what only a build folder has.
LEFT_OUT = [
    f"--ignore={PYTHON_TESTS / 'operators'}",
    f"--ignore={PYTHON_TESTS / 'test_torch.py'}",
    f"--ignore={PYTHON_TESTS / 'test_c_interface.py'}",
    "--deselect=tests/python/test_other_hosts.py::test_cpp_launches_them",
]

# The version that these tests are kept for. `make test-toolkits` is for the other versions.
TOOLKIT = ["cuda-toolkit==13.0.*", "nvidia-nvjitlink==13.0.*"]


def install(folder, version, *others):
    environment = Environment(folder, python_of(version))
    (wheel,) = DIST.glob("*-abi3-*.whl")
    environment.run("pip", "install", "--no-compile", "-f", DIST, f"{wheel}[cuda,cpu]", *others)
    return environment


@pytest.mark.parametrize("version", ["3.12", "3.13"])
def test_it_passes_the_python_tests(tmp_path, version):
    environment = install(tmp_path, version, *TOOLKIT, "-r", REPOSITORY / "requirements-dev.txt")
    package = environment.package("kernelpack")
    assert (package / "_core.abi3.so").exists()

    # The package has the command where a build folder has it.
    words = ["pytest", "--quiet", "--basetemp=temporary", *LEFT_OUT, PYTHON_TESTS]
    print(environment.run(*words, KERNELPACK_BUILD_DIR=package))


def test_a_pyinstaller_bundle_replays(tmp_path):
    environment = install(tmp_path, "3.13", "pyinstaller")
    toolkit = environment.package("nvidia/cu13")
    client = [PYTHON_TESTS / "nvrtc_client.py", toolkit / "lib/libnvrtc.so.13"]
    digest = environment.run("python", *client).split()[0]
    python = tmp_path / "venv/bin/python"
    environment.run("kernelpack", "record", "-o", "client.kpk", "--", python, *client)

    environment.run("pyinstaller", "--onefile", "--exclude-module", "numpy", client[0])
    bundle = tmp_path / "dist/nvrtc_client"
    assert environment.run(bundle, "libnvrtc.so.13", "client.kpk").split() == [digest, "replayed"]
