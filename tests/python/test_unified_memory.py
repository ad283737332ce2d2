"""Pinned and managed memory as arguments: ours, and other libraries'."""

import gc

import numpy as np
import pytest

import kernelpack as kp

# Enough for some tens of milliseconds, so that a missing wait shows.
ROUNDS = 500_000


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("kind", ["pinned", "managed"])
def test_our_memory_serves_the_host_and_both_devices(basics, place, kind):
    memory = getattr(kp.Memory, kind)(place.device, 8)
    assert (memory.kind, memory.slice(4, 4).kind, memory.device.id) == (kind, kind, place.device)
    memory.fill(0)
    basics.slow_increment[1, 1](memory, ROUNDS)
    basics.slow_increment.launch(memory, 1, grid=1, block=1, device="cpu")
    basics.slow_increment[1, 1](memory, ROUNDS)
    values = np.frombuffer(memory.host_view(), np.float32)
    assert values[0] == 3

    del memory
    gc.collect()
    basics.slow_increment.launch(values, ROUNDS, grid=1, block=1, device=place.device)
    assert values.tolist() == [4, 0]


def test_other_memory_stays_on_its_device(basics, gpu):
    memory = kp.Memory("cuda", 4)
    with pytest.raises(kp.InvalidArgumentError, match="host cannot reach"):
        memory.host_view()
    for value, device in [(memory, "cpu"), (np.zeros(1, np.float32), "cuda")]:
        with pytest.raises(kp.InvalidArgumentError, match="neither pinned nor managed"):
            basics.slow_increment.launch(value, 1, grid=1, block=1, device=device)


@pytest.mark.parametrize("wrap", [lambda array: array, OnlyDlpack])
@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_a_pinned_array_is_ready_when_the_launch_returns(basics, gpu, library, wrap):
    if library == "cupy":
        pinned = pytest.importorskip("cupyx").zeros_pinned(1, np.float32)
    else:
        pinned = pytest.importorskip("torch").zeros(1).pin_memory()
    basics.slow_increment.launch(wrap(pinned), ROUNDS, grid=1, block=1, device="cuda")
    assert pinned[0] == 1

    # Beside an array of a GPU's it goes there, and alone it stays on the CPU.
    basics.saxpy[1, 1](1, 2.0, gpu.cupy.ones(1, np.float32), wrap(pinned))
    basics.slow_increment[1, 1](wrap(pinned), 1)
    assert pinned[0] == 4


@pytest.mark.parametrize("wrap", [lambda array: array, OnlyDlpack])
def test_cupys_managed_arrays_take_turns_between_devices(basics, gpu, wrap):
    cupy = gpu.cupy
    with cupy.cuda.Stream(non_blocking=True):
        value = cupy.ndarray(1, np.float32, cupy.cuda.malloc_managed(4))
        value.fill(0)
        basics.slow_increment[1, 1](wrap(value), ROUNDS)
        basics.slow_increment.launch(wrap(value), 1, grid=1, block=1, device="cpu")
        assert value.get() == 2
