"""The short way that launches with only numbers and CuPy's arrays take, from the second on."""

import importlib.util
import struct

import pytest

LIKE_CUPY = """if True:
    from types import SimpleNamespace as Fields
    import numpy as np

    class ndarray:
        def __init__(self, dtype="i4", gap=1):
            self.data = Fields(ptr=allocate(), device_id=0)
            self.dtype, self.shape, self.strides = np.dtype(dtype), (2,), (4 * gap,)
            self._c_contiguous = gap == 1

    current = null = Fields(ptr=0)
    sys.modules["cupy"] = Fields(ndarray=ndarray)
    cuda = Fields(Stream=Fields(null=null), get_current_stream=lambda gpu: current)
    sys.modules["cupy.cuda"] = cuda

    kp.Device.cuda().synchronize()
    x = ndarray()
    k = kp.Pack("gpu.kpk").kernel("k")
    k[1, 1](x, x)
    driver.fake_take_trace()
"""


def test_it_follows_the_current_stream_and_gives_way_to_another(with_driver, packs):
    script = """
    driver.fake_echo_trace()
    k[1, 1](None, x)
    print(x.data.ptr, text_of(driver.fake_last_arguments))
    current = Fields(ptr=made_by(driver.cuStreamCreate, NON_BLOCKING))
    other = made_by(driver.cuStreamCreate, NON_BLOCKING)
    print(current.ptr, other)
    k[1, 1](x, x)
    k[1, 1, other](x, x)"""
    first, passed, streams, *later = with_driver(LIKE_CUPY + script, packs).split("; ")
    address, *arguments = passed.split()
    assert (first, arguments) == ("launch on 0", ["00" * 8, struct.pack("P", int(address)).hex()])
    current, other = streams.split()
    assert later == [f"launch on {current}", f"{other} waits for {current}", f"launch on {other}"]


def test_cupys_own_getters_give_each_array_its_address(with_driver, packs):
    """After the first array, they are called with no look-up."""
    if not importlib.util.find_spec("cupy"):
        pytest.skip("needs CuPy")
    script = """if True:
    import cupy

    # CuPy's own runtime refuses this driver, and borrowing memory does not call it.
    cupy.cuda.get_current_stream = lambda gpu: cupy.cuda.Stream.null

    def array(dtype="i4", gap=1):
        memory = cupy.cuda.UnownedMemory(allocate(), 4, None, device_id=0)
        return cupy.ndarray((gap,), dtype, cupy.cuda.MemoryPointer(memory, 0), (4 * gap,))

    kp.Device.cuda().synchronize()
    k = kp.Pack("gpu.kpk").kernel("k")
    for a, b in [(array(), array()), (array(), array())]:
        k[1, 1](a, b)
        print(a.data.ptr, b.data.ptr, text_of(driver.fake_last_arguments))
    attempt(lambda: k[1, 1](a, array("f4")))
    attempt(lambda: k[1, 1](a, array(gap=2)))"""
    *launches, wrong_type, with_gaps = with_driver(script, packs).split("; ")
    assert len(launches) == 2
    for words in map(str.split, launches):
        assert words[2:] == [struct.pack("P", int(address)).hex() for address in words[:2]]
    assert "array of float32" in wrong_type
    assert "not C-contiguous" in with_gaps


def test_it_refuses_what_any_launch_does(with_driver, packs):
    script = """
    for arguments in [(x, ndarray("f4")), (x, ndarray(gap=2)), (x, 1.5), (x, 2**200), (x,)]:
        attempt(lambda: k[1, 1](*arguments))"""
    errors = with_driver(LIKE_CUPY + script, packs).split("; ")
    causes = ["array of float32", "not C-contiguous", "number 1.5", "128 bits", "takes 2 arguments"]
    assert all(cause in error for cause, error in zip(causes, errors, strict=True))
    assert all("Argument 2 (b)" in error for error in errors[:-1])
