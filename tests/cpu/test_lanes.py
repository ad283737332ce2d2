"""SIMD form gives a GPU's answers, and is given up only where lock step would not."""

from pathlib import Path

import numpy as np
import pytest
from instruction_sets import environments

KERNELS = Path(__file__).parent / "kernels"
t = np.arange(64)
lane, odd = t % 32, t % 2 == 1

MEET_LATE = {
    "in_different_rounds": np.full(64, 32),
    "in_successive_ifs": np.where(odd, t + 6, 0),
    "inside_a_loop_and_after_it": np.where(odd, t - 1, (t + 1) * 2),
    "with_a_mask_from_before_the_branch": np.where(t % 4 == 0, 0, 24),
    "within_a_tile": t ^ 4,
    "after_votes_that_changed": np.where(odd, (t - 1) * 3, t + 1),
    "around_a_long_stretch": np.where(odd, (t - 1) * 2, t + 1),
}
IN_STEP = {
    "voted_mask": np.where(t % 4 < 2, 2408, 4800),
    "narrowing_mask": np.where(t < 32, 64, np.where(t ^ 4 < 36, 128, 32)),
    "matched_peers": (t - lane + t % 4) * np.where((t + 1) % 4 < 2, 1, 2),
    "coalesced_groups": np.where(t % 3 < 2, 5, 0),
    "binary_partitions": (t - lane + 1) * np.select([lane < 8, lane == 8], [2, 1]),
    "tiles_with_rows_of_their_own": np.where(t < 16, t // 8 * 16 + 64, t // 8 * 8) + t // 8 * 8,
    "hand_made_halves": (t ^ 1) + np.where(lane < 8, 16, 0),
    "first_warp_in_a_loop": np.where(t < 32, np.minimum(t + 1, 31) * 2, 0) + (lane == 0) * 200,
    "return_from_a_scope": np.select([t % 4 == 0, t % 4 == 1], [100, 124], 40),
    "warp_number_of_a_signed_index": np.where(t < 32, t ^ 1, 32),
    "loop_to_a_whole_warp": np.where(t < 32, 64, 48),
    "between_barriers": (t ^ 1) * 2,
}


def sum_to(n):
    return n * (n + 1) // 2


ADDRESSES = {
    "walk_down": sum_to(1 + t % 3),
    "walk_up_from_below": sum_to(t % 7),
    "tree_walk": sum_to(np.maximum(t, 1)),
    "insertion_sort": t % 6,
    "walk_down_structs": sum_to(t % 5) * 10,
    "walk_up_structs_from_below": np.array([8 + 3, 29 + 6, 87])[t % 3],
    "counted_from_one": (t % 4 == 1) * 100 + 100 + 63 - t,
    "aligned_local": t * 0,
    "plain_dynamic": t * 0,
    "aligned_dynamic": t * 0,
    "aligned_dynamic_in_a_call": t * 0,
    "aligned_static": t * 0,
}


def check(pack, kernel, expected, form):
    for instruction_set, environment in environments(pack.device).items():
        out = np.zeros(128, np.int32)
        pack.launch(kernel, 1, 64, out, 2, shared=256, env=environment)
        np.testing.assert_array_equal(out[:64], expected, instruction_set)
    assert pack.device != "cpu" or pack.describe(kernel)["form"] == form


@pytest.mark.parametrize("kernel", MEET_LATE)
def test_lanes_that_meet_late(build, device, kernel):
    check(build(KERNELS / "meetings.cu", device=device), kernel, MEET_LATE[kernel], "simple")


@pytest.mark.parametrize("options", [("--cpu-form", "simple"), ("-G",)], ids=["loops", "stacks"])
def test_lanes_meet_alike_with_and_without_stacks(build, options):
    pack = build(KERNELS / "meetings.cu", *options)
    for kernel, expected in (MEET_LATE | IN_STEP).items():
        check(pack, kernel, expected, "simple")


@pytest.mark.parametrize("kernel", IN_STEP)
def test_everyday_masks_keep_simd_form(build, device, kernel):
    check(build(KERNELS / "meetings.cu", device=device), kernel, IN_STEP[kernel], "simd")


@pytest.mark.parametrize("kernel", ADDRESSES)
def test_addresses_keep_simd_form(build, device, kernel):
    check(build(KERNELS / "addresses.cu", device=device), kernel, ADDRESSES[kernel], "simd")


def test_shared_memory_aligned_beyond_a_page_is_refused(project):
    source = """extern "C" __global__ void k(long* out) {
                  __shared__ __align__(8192) char tile[8]; *out = long(tile); }"""
    assert "aligned to 8192 bytes" in project.build(source, target="cpu", status=1).stderr
