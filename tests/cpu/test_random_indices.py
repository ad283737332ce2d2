"""Whatever order SIMD form gives the threads, each computes what it does in the simple form.

KERNELPACK_RANDOM_SEEDS=100:2000 runs that range of seeds in place of the few that CI runs.
"""

import os

import numpy as np
import pytest
import random_indices

import kernelpack as kp

BATCH = 8
RANGES = os.environ.get("KERNELPACK_RANDOM_SEEDS", "0:24").split(",")
SEEDS = [seed for bounds in RANGES for seed in range(*map(int, bounds.split(":")))]
BATCHES = [SEEDS[first : first + BATCH] for first in range(0, len(SEEDS), BATCH)]


def results(pack, seed, grid, block):
    *numbers, words, chain, out = random_indices.arguments(grid, block)
    pack.kernel(f"k{seed}")[grid, block](*numbers, words, chain, out)
    return np.concatenate([chain, out])


@pytest.mark.parametrize("seeds", BATCHES, ids=lambda seeds: f"from {seeds[0]}")
def test_random_indices(build, seeds):
    source = random_indices.source(seeds)
    built = build(source)
    simd, simple = (kp.Pack(each.path) for each in (built, build(source, "--cpu-form", "simple")))
    for seed in seeds:
        assert built.describe(f"k{seed}")["form"] == "simd"
        for shape in random_indices.shapes(seed):
            np.testing.assert_array_equal(
                results(simd, seed, *shape), results(simple, seed, *shape), f"seed {seed}, {shape}"
            )
