"""Packs for the operators' tests. The command builds them, as PyTorch's environment has no Warp."""

from pathlib import Path

import pytest
from gpu_tests import skip_for_another_gpu

import kernelpack as kp

KERNELS = Path(__file__).parents[1] / "kernels"


@pytest.fixture(scope="session")
def pack_of(prebuilt, kernelpack):
    def get(source, targets="compute_80,cpu"):
        def make(folder):
            kernelpack("build", KERNELS / source, "-o", folder / "k.kpk", "--target", targets)

        return kp.Pack(prebuilt(f"operators-{source}", make) / "k.kpk")

    return get


@pytest.fixture(scope="session")
def pack(pack_of):
    return pack_of("operators.cu")


@pytest.fixture(scope="session")
def hopper_pack(pack_of):
    return pack_of("hopper.cu", "sm_90")


@pytest.fixture
def on_hopper(gpu):
    if kp.Device.cuda().target != "sm_90":
        skip_for_another_gpu("sm_90")


@pytest.fixture(scope="session")
def warp_pack(pack_of):
    return pack_of("warp_operators.py")
