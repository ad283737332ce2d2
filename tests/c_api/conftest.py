from pathlib import Path

import pytest
from c_binding import Array, Library

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def c(build_folder):
    return Library(build_folder / "lib/libkernelpack.so")


@pytest.fixture(scope="session")
def pack_file(kernelpack, tmp_path_factory):
    file = tmp_path_factory.mktemp("c") / "kernels é.kpk"
    kernelpack("build", HERE / "kernels.cu", "-o", file, "--target", "compute_75,cpu")
    return file


@pytest.fixture
def pack(c, pack_file):
    opened = c.pack_open(pack_file)
    yield opened
    c.pack_release(opened)


@pytest.fixture
def place(c, device):
    """The kp_device of each device."""
    return c.device_get(device)


@pytest.fixture
def cpu(c):
    return c.device_get("cpu")


@pytest.fixture
def load(c, pack, place):
    return lambda name: c.kernel_load(pack, name, place)


@pytest.fixture
def put(c, place):
    return lambda values, dtype="float32": Array(c, place, values, dtype)
