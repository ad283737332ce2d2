"""Every case gives an H100's output: on each instruction set of the CPU, and on a GPU."""

import json

import pytest
from instruction_sets import environments
from kernel_cases import CASES, assert_as_on_gpu, assert_same_bits, expected_form, run_case


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_case(kernelpack, device, case, tmp_path):
    pack = tmp_path / "case.kpk"
    kernelpack("build", case, "-o", pack, "--target", "cpu" if device == "cpu" else "native")

    best, *others = (
        run_case(kernelpack, case, pack, device, each) for each in environments(device).values()
    )
    assert_as_on_gpu(case, best)
    for other in others:
        assert_same_bits(best, other)

    if device == "cpu":
        (module,) = json.loads(kernelpack("inspect", pack, "--json").stdout)["modules"]
        (kernel,) = module["images"][0]["kernels"]
        assert kernel["form"] == expected_form(case)
