"""Packs for the operators' tests. The command builds them, as PyTorch's environment has no Warp."""

import shutil
from pathlib import Path

import pytest
from gpu_tests import skip_for_another_gpu

import kernelpack as kp

KERNELS = Path(__file__).parents[1] / "kernels"
EXAMPLE = Path(__file__).parents[3] / "examples/gated_norm"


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
def example(prebuilt, run_python):
    """A copy of examples/gated_norm, with its pack built."""

    def make(folder):
        shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
        run_python("build_pack.py", "--target", "compute_80,cpu", cwd=folder)

    return prebuilt("gated-norm", make)


@pytest.fixture(scope="session")
def hopper_pack(pack_of):
    return pack_of("hopper.cu", "sm_90")


@pytest.fixture(params=["to wrap", "to the map"])
def promise_from(request):
    """The keywords that wrap `through_maps`, with each way to promise that `from` is only read."""
    tile = {"box": (8, 32), "swizzle": 128}
    if request.param == "to wrap":
        return {"read_only": ["from"], "tensor_maps": {"from": tile, "to": tile}}
    return {"tensor_maps": {"from": tile | {"read_only": True}, "to": tile}}


@pytest.fixture
def on_hopper(gpu):
    if kp.Device.cuda().target != "sm_90":
        skip_for_another_gpu("sm_90")


@pytest.fixture(scope="session")
def warp_pack(pack_of):
    return pack_of("warp_operators.py")
