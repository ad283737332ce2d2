"""Warp's and Numba's kernels, launched through libkernelpack.so."""

import struct

import pytest
from c_binding import Array, CError, Library


@pytest.fixture(scope="module")
def c(build_folder):
    return Library(build_folder / "lib/libkernelpack.so")


@pytest.fixture
def put(c, device):
    return lambda values, dtype="float32": Array(c, c.device_get(device), values, dtype)


@pytest.fixture
def warp(c, warp_folder, device):
    def load(name):
        data = (warp_folder("newest") / "sim.kpk").read_bytes()
        pack = c.pack_from_bytes(data, len(data), None, 0)
        kernel = c.kernel_load(pack, name, c.device_get(device))
        c.pack_release(pack)
        return kernel

    return load


@pytest.fixture
def dim(c):
    return lambda *dim, **fields: c.new("warp_config", dimensions=len(dim), dim=dim, **fields)


def test_warp_takes_memory_views_and_structs(c, warp, put, dim):
    x, y = put([1, 2, 3, 4]), put([10, 20])
    last = c.memory_get_info(x.memory).address + 12
    layout = {"count": 1, "shape": [2], "strides": [-8], "scalar_type": c.SCALAR_FLOAT32}
    c.launch(warp("saxpy"), dim(2), 2, c.argument("VIEW", address=last, **layout), y)
    assert y.get() == [18, 24]

    out = put([0] * 4)
    c.launch(warp("blur"), dim(2, 2), x.view(2, 2), out.view(2, 2))
    assert out.get() == [0, 7, 0, 11]

    particles = put([0] * 16, "uint8")
    world = {"gravity": [1, 2, 3], "material": [0.5, 7], "masses": put([2])}
    c.launch(warp("fall"), dim(1), world, particles.argument(scalar_type=0, size=16))
    assert struct.unpack("b3f", bytes(particles.get())) == (7, 1, 2, 3)


def test_warp_has_overloads(c, warp, put, dim):
    scale = warp("scale")
    info = c.kernel_get_info(scale)
    assert (info.kind, info.signature_count) == (c.KERNEL_WARP, 2)
    assert c.kernel_get_info(warp("scale(array[float64], float64)")).signature_count == 1
    values = c.parameter_get_info(c.kernel_get_parameter(scale, 1, 0))
    assert (values.name, values.kind, values.dimensions) == (b"values", c.PARAMETER_VIEW, 1)

    doubles, pairs = put([1.5], "float64"), put([1, 2])
    c.launch(scale, dim(1), doubles, 2)
    c.launch(scale, dim(1), pairs.view(1, 2), 3.0)
    assert (doubles.get(), pairs.get()) == ([3], [3, 6])


def test_warp_runs_tiles_and_gradients(c, warp, put, dim):
    sums = put([0, 0])
    c.launch(warp("sum_rows"), dim(2, flags=c.WARP_TILED), put([2] * 32).view(2, 16), sums)
    assert sums.get() == [32, 32]

    loss, gradient = warp("loss"), put([0, 0])
    assert c.kernel_get_signature(loss, 0).flags == c.SIGNATURE_HAS_BACKWARD
    arguments, adjoints = c.arguments(2, put([1, 2]), sums), c.arguments(None, gradient, put([1]))
    c.kernel_launch_warp_backward(loss, dim(2), arguments, adjoints, 3)
    assert gradient.get() == [6, 24]


def test_warp_refuses_a_wrong_launch(c, warp, put, dim):
    saxpy, x = warp("saxpy"), put([1])
    for message, config, last in [
        ("saxpy is a Warp kernel.* kp_kernel_launch_warp", c.config(), x),
        ("`dimensions` is 0", dim(), x),
        ("both KP_WARP_TILED and", dim(1, flags=c.WARP_TILED | c.WARP_NOT_TILED), x),
        (r"arguments\[2\]: The view spans", dim(1), x.view(2)),
        ("`real` is set", dim(1), x.argument(real=1)),
        ("read-only", dim(1), x.argument(flags=c.ARGUMENT_READ_ONLY)),
        ("'y' of saxpy .* int32", dim(1), put([1], "int32")),
    ]:
        with pytest.raises(CError, match=message):
            c.launch(saxpy, config, 1, x, last)


def test_numba(c, numba_pack, device, put):
    pack, place = c.pack_open(numba_pack("ptx")), c.device_get(device)
    if device == "cpu":
        with pytest.raises(CError, match="UNSUPPORTED: mix is a Numba kernel"):
            c.kernel_load(pack, "mix", place)
        return

    squares, out = c.kernel_load(pack, "scale_squares", place), put([0] * 4, "float64")
    config = c.new("launch_config", grid=(1, 1, 1), block=(2, 2, 1))
    c.launch(squares, config, 2, put([1, 2, 3, 4]).view(2, 2, strides=[4, 8]), out.view(2, 2))
    assert out.get() == [6, 22, 12, 36]

    mixed = put([0], "complex128")
    c.launch(c.kernel_load(pack, "mix", place), c.config(), 1, [2, 3.0], [1.0, 1.0], mixed)
    assert mixed.get() == [11 + 2j]


WITH_FAKE_DRIVER = """
import ctypes, sys
from c_binding import Library
c, driver = Library(sys.argv[1]), ctypes.CDLL(sys.argv[2])
gpu = c.device_get("cuda")
mix = c.kernel_load(c.pack_open(sys.argv[3]), "mix", gpu)
memory = c.memory_allocate(gpu, c.MEMORY_DEVICE, 48)

out = c.argument("MEMORY", memory=memory, scalar_type=c.SCALAR_COMPLEX128)
c.launch(mix, c.config(), 1, [-2, 2.0], [1.0, 0.0], out)
driver.fake_last_arguments.restype = ctypes.c_char_p
print(c.kernel_get_info(mix).kind, c.kernel_get_signature(mix, 0).parameter_count)
print(driver.fake_last_arguments().decode())
"""


def test_what_a_numba_launch_gives_the_driver(c, build_folder, numba_pack, run_python, request):
    files = [build_folder / "lib/libkernelpack.so", build_folder / "tests/fake_driver/libcuda.so.1"]
    support = request.config.rootpath / "tests/support"
    words = run_python("-c", WITH_FAKE_DRIVER, *files, numba_pack("ptx"), path=[support]).split()

    assert words[:2] == [str(c.KERNEL_NUMBA), "4"]
    assert words[2:7] == ["01", "fe", "0000000000000040", "0000803f", "00000000"]
    assert [struct.unpack("q", bytes.fromhex(word))[0] for word in words[-2:]] == [3, 16]
