"""CuPy's, PyTorch's and Numba's arrays and streams."""

import numpy as np
import pytest

import kernelpack as kp

# Enough for some tens of milliseconds.
ROUNDS = 500_000


@pytest.fixture
def torch(gpu):
    return pytest.importorskip("torch")


def test_a_host_array_is_refused_beside_a_gpu_array(basics, gpu):
    with pytest.raises(kp.InvalidArgumentError, match=r"\(x\).*must be on cuda:0.*is on cpu"):
        basics.saxpy[1, 4](4, 1.0, np.ones(4, np.float32), gpu.cupy.ones(4, np.float32))


def test_cupy_arrays_are_checked(basics, gpu):
    y = gpu.cupy.ones(4, np.float32)
    basics.saxpy[1, 4](4, 1.0, y, y)
    with pytest.raises(kp.InvalidArgumentError, match=r"\(x\).*float64"):
        basics.saxpy[1, 4](4, 1.0, gpu.cupy.ones(4), y)
    with pytest.raises(kp.InvalidArgumentError, match=r"\(x\).*contiguous"):
        basics.saxpy[1, 2](2, 1.0, y[::2], y)


def test_cupys_current_stream_is_used(basics, gpu):
    with gpu.cupy.cuda.Stream(non_blocking=True):
        value = gpu.cupy.zeros(1, np.float32)
        value * 2  # Compiled now, so that it follows the launch at once.
        basics.slow_increment[1, 1](value, ROUNDS)
        assert (value * 2).get()[0] == 2


def test_torchs_current_stream_is_used(basics, torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        value = torch.zeros(1, device="cuda", requires_grad=True)
        value.item()
        basics.slow_increment[1, 1](value, ROUNDS)
        assert value.item() == 1


def test_streams_of_two_libraries_are_ordered_both_ways(basics, gpu, torch):
    with gpu.cupy.cuda.Stream(non_blocking=True), torch.cuda.stream(torch.cuda.Stream()):
        x, y = gpu.cupy.zeros(1, np.float32), torch.zeros(1, device="cuda")
        basics.slow_increment[1, 1](y, ROUNDS)
        basics.saxpy[1, 1](1, 5.0, y, x)
        assert x.get()[0] == 5
        basics.slow_increment[1, 1](x, ROUNDS)
        basics.saxpy[1, 1](1, 1.0, x, y)
        assert y.item() == 7


def test_a_named_stream_waits_for_the_arrays_own(basics, gpu, torch):
    named = torch.cuda.Stream()
    with gpu.cupy.cuda.Stream(non_blocking=True):
        x, y = gpu.cupy.zeros(1, np.float32), gpu.cupy.zeros(1, np.float32)
        basics.slow_increment[1, 1](x, ROUNDS)
        basics.saxpy[1, 1, named](1, 3.0, x, y)
        named.synchronize()
        assert y.get()[0] == 3


def test_torch_tensors_are_checked_on_both_devices(basics, torch):
    for device in ("cpu", "cuda"):
        y = torch.ones(2, 3, device=device)
        basics.saxpy[1, 6](6, 2.0, torch.ones(6, device=device), y)
        assert y.sum().item() == 18
        with pytest.raises(kp.InvalidArgumentError, match=r"\(y\).*contiguous"):
            basics.saxpy[1, 6](6, 2.0, y, y.T)
        with pytest.raises(kp.InvalidArgumentError, match=r"\(x\).*bfloat16"):
            basics.saxpy[1, 6](6, 2.0, y.bfloat16(), y)


def test_the_stream_of_the_array_interface_is_used(basics, gpu):
    class Foreign:
        def __init__(self, array, stream):
            self.__cuda_array_interface__ = array.__cuda_array_interface__ | {"stream": stream.ptr}

    value = gpu.cupy.zeros(1, np.float32)
    stream = gpu.cupy.cuda.Stream(non_blocking=True)
    kp.Device.cuda().synchronize()
    basics.slow_increment[1, 1](Foreign(value, stream), ROUNDS)
    assert value.get(stream=stream)[0] == 1
