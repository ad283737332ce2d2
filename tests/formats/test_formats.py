"""Files that an earlier release wrote. They are never made again: every release must open them."""

import json
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent


def test_a_signed_pack_of_version_1_is_whole(kernelpack):
    pack = HERE / "version1.kpk"
    kernelpack("verify", pack, "--key", HERE / "version1.pub")
    [module] = json.loads(kernelpack("inspect", pack, "--json").stdout)["modules"]
    assert [image["target"] for image in module["images"]] == ["cpu", "sm_90", "compute_80"]
    for image in module["images"]:
        assert [k["signature"] for k in image["kernels"]] == ["reverse<int>(float scale, int* x)"]
        assert [(v["name"], v["size"]) for v in image["variables"]] == [("offset", 4)]
    assert (
        ".target sm_90"
        in kernelpack("inspect", pack, "--ptx", "version1", "--target", "sm_90").stdout
    )


@pytest.mark.parametrize("kind", ["pack", "loose"])
def test_code_of_version_1_runs(kernelpack, tmp_path, device, kind):
    loose = "version1.cpu.so" if device == "cpu" else "version1.compute_80.ptx"
    file = HERE / ("version1.kpk" if kind == "pack" else loose)
    np.save(tmp_path / "x.npy", np.arange(64, dtype=np.int32))
    shape = ("--grid", 1, "--block", 64, "--device", device)
    kernelpack("launch", file, "reverse", *shape, 2, "inout:x.npy", cwd=tmp_path)
    assert np.load(tmp_path / "x.npy").tolist() == [2 * i + 7 for i in reversed(range(64))]


def winners_of(kernelpack, pack):
    [kernel] = json.loads(kernelpack("inspect", pack, "--json").stdout)["tuned_kernels"]
    return [(w["device_target"], w["size"], w["outdated"]) for w in kernel["winners"]]


def test_variants_of_version_1_run_and_their_winners_hold(kernelpack, tmp_path, device):
    pack = HERE / "variants1.kpk"
    kernelpack("verify", pack)
    assert winners_of(kernelpack, pack) == [
        ("cpu", [4096, 1, 1], False),
        ("sm_90", [512, 1, 1], False),
    ]
    for size in (99, 2000):  # Only one of the two variants takes each.
        operands = ("--size", size, "--device", device, size, f"out:x.npy:int32:{size}")
        kernelpack("launch", pack, "number", *operands, cwd=tmp_path)
        assert np.load(tmp_path / "x.npy").tolist() == list(range(7, size + 7))


def test_a_better_target_outdates_only_that_devices_winners(kernelpack, tmp_path):
    cubins, merged = tmp_path / "cubins.kpk", tmp_path / "merged.kpk"
    source = (HERE / "variants1.cu", "--variants", HERE / "variants1.json")
    kernelpack("build", *source, "--target", "sm_90", "-o", cubins)

    warning = kernelpack("merge", HERE / "variants1.kpk", cubins, "-o", merged).stderr
    assert "measured for other code than NVIDIA" in warning
    assert [outdated for _, _, outdated in winners_of(kernelpack, merged)] == [False, True]
