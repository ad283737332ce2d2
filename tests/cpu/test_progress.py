"""Threads that wait for each other finish, and only kernels that need it lose their SIMD form."""

from pathlib import Path

import numpy as np
import pytest
from instruction_sets import INSTRUCTION_SETS

SOURCE = Path(__file__).parent / "kernels/progress.cu"
WAITS = "may wait for another thread"
SPLIT_WARP = "at different times"

COUNTING = {
    "lock_with_flag": WAITS,
    "ticket_lock": WAITS,
    "semaphore": WAITS,
    "lock_pool": WAITS,
    "backward_chain": WAITS,
    "polled_through_shared": WAITS,
    "wait_in_recursion": WAITS,
    "sleep_alone": None,
    "retry_loop": None,
    "hash_probe": None,
}

t = np.arange(64)
PER_THREAD = {
    "sync_in_both_arms": (SPLIT_WARP, np.where(t % 2 == 0, -(t + 1), (t - 1) * 3 + 1)),
    "shuffle_in_both_arms": (SPLIT_WARP, np.where(t % 32 < 16, t ^ 16, 1000 + (t ^ 16) * 2)),
    "halves_of_a_warp": (None, np.where(t % 32 < 16, t ^ 1, 4)),
    "warps_with_roles": (None, np.where(t < 32, 5, t ^ 2)),
    "barrier_in_both_arms": ("at another", np.where(t < 32, -(t + 32), (t - 32) ** 2 * 2)),
    "exit_before_barrier": (None, np.where(t < 37, 37 + 36 - t, 0)),
    "volatile_warp_sum": (None, np.full(64, t.sum())),
    "active_lanes": (None, np.where(t % 4 == 1, 0x22222222, 0)),
    "barrier_in_recursion": ("recursive", np.full(64, t.sum() + 6)),
}

# With one thread, a block can only get on if the same thread starts the blocks that it waits for.
SETTINGS = [*INSTRUCTION_SETS.values(), {"KERNELPACK_THREADS": 1}]


def assert_form(pack, kernel, reason):
    if pack.device == "cpu":
        description = pack.describe(kernel)
        assert description["form"] == ("simple" if reason else "simd")
        if reason:
            assert description["form_reason"].startswith("progress.cu:")
            assert reason in description["form_reason"]


@pytest.mark.parametrize("kernel", COUNTING)
def test_every_thread_gets_through(build, device, kernel):
    pack = build(SOURCE, device=device)
    for setting in SETTINGS:
        state = np.zeros(1024, np.int32)
        pack.launch(kernel, 5, 70, state, env=setting)
        assert state[1] == 350
    assert_form(pack, kernel, COUNTING[kernel])


def test_threads_with_stacks_get_through(build):
    for kernel in COUNTING:
        state = np.zeros(1024, np.int32)
        build(SOURCE, "-G").launch(kernel, 5, 70, state, env={"KERNELPACK_THREADS": 1})
        assert state[1] == 350, kernel


def test_a_lock_that_many_blocks_want(build):
    state = np.zeros(2, np.int32)
    build(SOURCE).launch("lock_with_flag", 512, 256, state)
    assert state[1] == 512 * 256


@pytest.mark.parametrize("kernel", PER_THREAD)
def test_threads_meet(build, device, kernel):
    reason, expected = PER_THREAD[kernel]
    pack = build(SOURCE, device=device)
    for setting in SETTINGS:
        out = np.zeros(64, np.int32)
        pack.launch(kernel, 1, 64, out, env=setting)
        np.testing.assert_array_equal(out, expected)
    assert_form(pack, kernel, reason)


@pytest.mark.parametrize("setting", SETTINGS)
def test_grid_sync(build, setting):
    values = np.arange(40 * 96, dtype=np.int32)
    build(SOURCE).launch("rotate_through_grid", 40, 96, values, env=setting)
    np.testing.assert_array_equal(values, np.roll(np.arange(values.size), -300))
    assert_form(build(SOURCE), "rotate_through_grid", None)


def test_grid_too_large_to_synchronize(build):
    values = np.zeros(1 << 20, np.int32)
    done = build(SOURCE).launch("rotate_through_grid", 1024, 1024, values, status=1)
    assert "too large to synchronize" in done.stderr
