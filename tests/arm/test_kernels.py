"""One pack gives the same bits on Arm as on x86-64. `make test-arm` runs all, and CI a few."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import random_indices
import random_kernels
from built_pack import BuiltPack
from kernel_cases import CASES, assert_as_on_gpu, assert_same_bits, expected_form, run_case

IS_WHOLE_RUN = os.environ.get("KERNELPACK_ARM_TESTS") == "all"
FEW_CASES = ("atomics", "half_ops", "math_double", "shflred", "warp_lock")
CHOSEN_CASES = [case for case in CASES if IS_WHOLE_RUN or case.stem in FEW_CASES]
# Over 200 of these keep SIMD form.
KERNEL_SEEDS = range(215 if IS_WHOLE_RUN else 3)
INDEX_SEEDS = range(24 if IS_WHOLE_RUN else 1)


def forms_on_arm(kernelpack, pack):
    (module,) = json.loads(kernelpack("inspect", pack, "--json").stdout)["modules"]
    on_x86, on_arm = ([each["form"] for each in image["kernels"]] for image in module["images"])
    assert on_arm == on_x86
    return on_arm


@pytest.fixture
def build_for_both(kernelpack, arm_kernelpack, tmp_path):
    """Gives a source's one pack twice: as x86-64 launches it, and as Arm does."""

    def build(source, *options):
        pack = BuiltPack(kernelpack, tmp_path, "cpu", source, "--target", "cpu_aarch64", *options)
        return pack, pack.launched_by(arm_kernelpack)

    return build


@pytest.mark.parametrize("case", CHOSEN_CASES, ids=lambda case: case.stem)
def test_case(kernelpack, arm_kernelpack, case, tmp_path):
    pack = tmp_path / "case.kpk"
    kernelpack("build", case, "-o", pack, "--target", "cpu,cpu_aarch64")
    assert forms_on_arm(kernelpack, pack) == [expected_form(case)]

    on_x86 = run_case(kernelpack, case, pack, "cpu", {})
    for instruction_set in ("neon", "baseline"):
        on_arm = run_case(
            arm_kernelpack, case, pack, "cpu", {"KERNELPACK_CPU_ISA": instruction_set}
        )
        assert_as_on_gpu(case, on_arm)
        assert_same_bits(on_x86, on_arm)


@pytest.mark.parametrize("seed", KERNEL_SEEDS)
def test_random_kernel(kernelpack, build_for_both, seed):
    on_x86, on_arm = build_for_both(random_kernels.source([seed]))
    np.testing.assert_array_equal(
        random_kernels.outputs(on_arm, seed), random_kernels.outputs(on_x86, seed)
    )

    (form,) = forms_on_arm(kernelpack, on_arm.path)
    assert form == "simd" or not random_kernels.must_keep_simd_form(seed)


@pytest.mark.parametrize("seed", INDEX_SEEDS)
def test_random_indices(kernelpack, build_for_both, seed):
    def results(pack, grid, block):
        *others, chain, out = random_indices.arguments(grid, block)
        pack.launch(f"k{seed}", grid, block, *others, chain, out)
        return np.concatenate([chain, out])

    on_x86, on_arm = build_for_both(random_indices.source([seed]))
    assert forms_on_arm(kernelpack, on_arm.path) == ["simd"]
    for shape in random_indices.shapes(seed):
        np.testing.assert_array_equal(results(on_arm, *shape), results(on_x86, *shape), str(shape))


def test_char_is_signed_on_both(build_for_both):
    source = (
        """extern "C" __global__ void k(int* x) { x[0] = char(x[0]); x[1] = wchar_t(-1) < 0; }"""
    )
    for pack in build_for_both(source):
        x = np.array([200, 0], np.int32)
        pack.launch("k", 1, 1, x)
        assert x.tolist() == [-56, 1]


def test_extremes_pass_over_signalling_nans(build_for_both):
    source = """extern "C" __global__ void k(float* x, const float* y) {
      x[threadIdx.x] = fmaxf(x[threadIdx.x], y[threadIdx.x]) + fminf(x[threadIdx.x], 8);
    }"""
    for pack in build_for_both(source):
        x = np.full(40, 0x7F800001, np.uint32).view(np.float32)
        pack.launch("k", 1, 40, x, np.ones(40, np.float32))
        assert x.tolist() == [9] * 40


def test_code_of_version_1_runs(arm_kernelpack, tmp_path):
    library = Path(__file__).parents[1] / "formats/version1.cpu_aarch64.so"
    np.save(tmp_path / "x.npy", np.arange(64, dtype=np.int32))
    shape = ("--grid", 1, "--block", 64)
    arm_kernelpack("launch", library, "reverse", *shape, 2, "inout:x.npy", cwd=tmp_path)
    assert np.load(tmp_path / "x.npy").tolist() == [2 * i + 7 for i in reversed(range(64))]
