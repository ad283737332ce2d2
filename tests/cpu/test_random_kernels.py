"""Random kernels give the same output in SIMD form, in the simple form, and on a GPU.

KERNELPACK_RANDOM_SEEDS=100:2000 runs that range of seeds in place of the few that CI runs.
"""

import hashlib
import json
import os
from pathlib import Path

import numpy as np
import pytest
import random_kernels
from instruction_sets import environments
from random_kernels import outputs

RANGES = os.environ.get("KERNELPACK_RANDOM_SEEDS", "0:6,53:54,60:71,135:136,248:249").split(",")
SEEDS = [seed for bounds in RANGES for seed in range(*map(int, bounds.split(":")))]
# By seed: what an NVIDIA H200 computed (NVRTC 13.0). A change to these kernels needs new ones.
GPU_DIGESTS = json.loads((Path(__file__).parent / "gpu_digests.json").read_text())


@pytest.mark.parametrize("seed", SEEDS)
def test_random_kernel(build, device, seed):
    source = random_kernels.source([seed])
    pack = build(source, device=device)
    got, *others = (outputs(pack, seed, each) for each in environments(device).values())
    for other in others:
        np.testing.assert_array_equal(other, got)
    # A digest stands in for the CPU's answer, so a GPU's machine needs no compiler for the CPU.
    if device == "cpu" or seed >= len(GPU_DIGESTS):
        np.testing.assert_array_equal(got, outputs(build(source, "--cpu-form", "simple"), seed))
    if seed < len(GPU_DIGESTS):
        assert hashlib.sha256(got).hexdigest()[:16] == GPU_DIGESTS[seed]
    if device == "cpu" and random_kernels.must_keep_simd_form(seed):
        assert pack.describe(f"k{seed}")["form"] == "simd"


@pytest.mark.parametrize("seed", SEEDS[::18])
def test_race_detector_changes_nothing(build, seed):
    source = random_kernels.source([seed])
    want = outputs(build(source, device="cpu"), seed)
    np.testing.assert_array_equal(outputs(build(source, "--cpu-races"), seed), want)
