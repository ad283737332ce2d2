"""Each test body runs on the CPU and on a GPU, with random inputs that its name seeds."""

import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

import kernelpack as kp

sys.path.insert(0, str(Path(__file__).parent))


@pytest.fixture
def device(device):
    return kp.Device(device)


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield
