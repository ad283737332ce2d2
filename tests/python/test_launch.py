"""What a launch takes, and what it refuses."""

import array
import ctypes
import struct
import threading

import numpy as np
import pytest

import kernelpack as kp

AFFINE = np.dtype([("scale", np.float32), ("offset", np.float64)], align=True)


def ones(*shape, dtype=np.float32):
    return np.ones(shape, dtype)


class OnlyDLPack:
    def __init__(self, wrapped):
        self.__dlpack__ = wrapped.__dlpack__
        self.__dlpack_device__ = wrapped.__dlpack_device__


class UnversionedDLPack(OnlyDLPack):
    def __init__(self, wrapped):
        super().__init__(wrapped)
        self.__dlpack__ = lambda stream: wrapped.__dlpack__(stream=stream)


class OnlyInterface:
    def __init__(self, wrapped):
        name = (
            "__array_interface__" if isinstance(wrapped, np.ndarray) else "__cuda_array_interface__"
        )
        setattr(self, name, getattr(wrapped, name))


@pytest.mark.parametrize("wrap", [lambda x: x, OnlyDLPack, UnversionedDLPack, OnlyInterface])
def test_arrays_are_used_in_place(basics, place, wrap):
    x, y = place.put(np.arange(1000, dtype=np.float32)), place.put(ones(1002))
    basics.saxpy[kp.blocks(1000, 256), 256](1000, 2.0, wrap(x), wrap(y[2:]))
    assert place.get(y).tolist() == [1, 1, *range(1, 2001, 2)]


def test_any_buffer_is_an_array(basics):
    y = array.array("f", [1, 2])
    basics.saxpy[1, 2](2, 10, (ctypes.c_float * 2)(3, 4), y)
    assert list(y) == [31, 42]


def test_contiguous_arrays_may_have_any_shape(basics):
    y = ones(*[2] * 10)
    basics.saxpy[(4, 1), [256]](np.int64(1024), np.float64(3), ones(32, 32), y)
    assert (y == 4).all()


def test_numbers_and_vectors_are_converted(basics, place):
    for vector in [(1, 0, 0, 2.5), np.float32([1, 0, 0, 2.5]), struct.pack("4f", 1, 0, 0, 2.5)]:
        out = place.put(np.zeros(5))
        basics.echo[1, 1](True, -7, 2**64 - 1, 1.5, vector, out)
        assert place.get(out).tolist() == [1, -7, 2**32 - 1, 1.5, 26]


def test_structs_are_structured_scalars(basics, place):
    affines = np.array([(2, 0.25), (0, 100)], AFFINE)
    y = place.put(np.ones(1))
    basics.transform[1, 1](affines[0], None, y)
    basics.transform[1, 1](affines[0], place.put(affines), y)
    assert place.get(y)[0] == 104.75


def test_shared_memory_variables_and_streams(basics, place):
    basics.variable("table", place.device).write(np.int32([0, 10, 0, 0]))
    values = place.put(np.arange(64, dtype=np.int32))
    with kp.Stream(place.device) as stream:
        start = stream.record()
        basics.reverse[1, 64, stream, 256](values)
        basics.reverse.launch(values, grid=1, block=32, shared_bytes=128, stream=stream)
        assert stream.record().milliseconds_since(start) > 0
    assert place.get(values).tolist() == [*range(52, 84), *range(41, 9, -1)]
    assert basics.variable("table", place.device).read(np.empty(4, np.int32))[1] == 10


def test_memory_passes_for_any_pointer(basics, place):
    memory = kp.Memory(place.device, 16)
    memory.write(np.float32([1, 2, 3, 4]))
    borrowed = kp.Memory.borrow(place.device, memory.address, 8)
    basics.saxpy[1, 2](2, 1.0, borrowed, memory.slice(8, 8))
    assert struct.unpack("4f", memory.read()) == (1, 2, 4, 6)


def read_only(values):
    values.flags.writeable = False
    return values


def test_read_only_arrays_suit_const_pointers(basics):
    y = ones(4)
    basics.saxpy[1, 4](4, 1.0, read_only(ones(4)), y)
    assert (y == 2).all()


@pytest.mark.parametrize(
    ("replaced", "message"),
    [
        ({2: ones(4, dtype=np.float64)}, r"\(x\).*array of float64"),
        ({3: read_only(ones(4))}, r"\(y\).*read-only"),
        ({3: OnlyDLPack(read_only(ones(4)))}, r"\(y\).*read-only"),
        ({3: OnlyInterface(read_only(ones(4)))}, r"\(y\).*read-only"),
        ({2: ones(8)[::2]}, r"\(x\).*not C-contiguous"),
        ({2: ones(2, 2).T}, r"\(x\).*not C-contiguous"),
        ({2: ones(4, dtype=">f4")}, r"\(x\).*byte order"),
        ({2: np.array([None])}, r"\(x\).*not numbers"),
        ({2: np.zeros(4, "M8[s]")}, r"\(x\).*dtype"),
        ({2: np.zeros(17, np.uint8)[1:].view(np.float32)}, r"\(x\).*multiple of 4"),
        ({2: np.float32(1)}, r"\(x\).*number"),
        ({2: [1.0] * 4}, r"\(x\).*4 values"),
        ({2: 4096}, r"\(x\).*integer"),
        ({0: 4.0}, r"\(n\).*floating-point"),
        ({0: 2**31}, r"\(n\).*cannot hold"),
        ({0: 2**64}, r"\(n\).*64 bits"),
        ({1: "2"}, r"\(a\).*cannot take a str"),
        ({1: ones(1)}, r"\(a\).*array"),
    ],
)
def test_a_wrong_argument_is_refused_by_name(basics, replaced, message):
    y = ones(4)
    arguments = dict(enumerate([4, 2.0, ones(4), y])) | replaced
    with pytest.raises(kp.InvalidArgumentError, match=message):
        basics.saxpy[1, 4](*arguments.values())
    assert (y == 1).all()


def test_a_wrong_struct_or_count_is_refused(basics):
    packed = np.zeros(1, [("scale", np.float32), ("offset", np.float64)])
    with pytest.raises(TypeError, match=r"\(affine\).*16 bytes.*12 bytes"):
        basics.transform[1, 1](packed[0], None, np.ones(1))
    with pytest.raises(TypeError, match=r"\(vector\).*int32"):
        basics.echo[1, 1](True, 0, 0, 0, np.int32([1, 2, 3, 4]), np.zeros(5))
    with pytest.raises(TypeError, match="takes 4 arguments, but got 1"):
        basics.saxpy[1, 1](ones(1))
    endless = []
    endless.append(endless)
    with pytest.raises(kp.LimitError, match="nests"):
        basics.saxpy[1, 1](1, 1, ones(1), endless)


@pytest.mark.parametrize(
    ("subscript", "message"),
    [
        (4, "takes a grid and a block"),
        ((1.0, 4), "integers"),
        ((0, 4), "at least 1"),
        (((1, 1, 1, 1), 4), "1 to 3 extents"),
        ((1, 4, "fast"), "no stream"),
        ((1, 4, None, -1), "shared memory"),
    ],
)
def test_a_wrong_configuration_is_refused(basics, subscript, message):
    with pytest.raises(ValueError, match=message):
        basics.saxpy[subscript](4, 2.0, ones(4), ones(4))


def test_a_launch_releases_the_gil(basics):
    flags = np.zeros(3, np.int32)
    launch = threading.Thread(target=basics.wait_for_flag[1, 1], args=(flags, 3 * 10**9))
    launch.start()
    while not flags[0] and launch.is_alive():
        pass
    flags[1] = 7
    launch.join()
    assert flags[2] == 7
