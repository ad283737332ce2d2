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
